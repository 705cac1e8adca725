package store

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/testkit"
)

func TestAPassHoldsOnlyAPartOfTheFileInMemory(t *testing.T) {
	s := opened(t, nil)
	var batch []*Message
	for range 4 * maxMapped >> 16 {
		batch = append(batch, &Message{Text: strings.Repeat("x", 1<<16)})
	}
	testkit.Must(t, s.Add(batch...))
	testkit.Must(t, s.View(func(tx *bolt.Tx) error {
		read := pass{tx: tx}
		return messages.in(tx).ForEach(func(key, data []byte) error {
			sentAt(data)
			read.count(key, data)
			return nil
		})
	}))
	maps, err := os.ReadFile("/proc/self/smaps")
	testkit.Must(t, err)
	resident := regexp.MustCompile(`(?s)` + regexp.QuoteMeta(s.folder.Messages()) + `.*?Rss: +(\d+) kB`).FindSubmatch(maps)
	if kilobytes, _ := strconv.Atoi(string(resident[1])); kilobytes<<10 > 2*maxMapped {
		t.Errorf("%d kB of the file are in memory", kilobytes)
	}
}
