package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// largeStore holds a message a second up to now. Each thousand is a conversation with another session.
// No message names a question or has been read, which is the most work for an upgrade.
func largeStore(b *testing.B, size int) *Store {
	s, err := Open(host.Folder(b.TempDir()))
	testkit.Must(b, err)
	b.Cleanup(func() { _ = s.Close() })
	start := time.Now().Add(-time.Duration(size) * time.Second)
	for session := range size / 1000 {
		batch := make([]*Message, 1000)
		for i := range batch {
			sent := start.Add(time.Duration(session*1000+i) * time.Second)
			batch[i] = &Message{From: alice.Identity, To: []Recipient{{identity(session), fmt.Sprint(sent.Unix())}}, Text: strings.Repeat("word ", 40), Sent: sent}
			if i%2 == 1 {
				batch[i].From, batch[i].To = identity(session), []Recipient{{Identity: alice.Identity}}
			}
		}
		testkit.Must(b, s.Add(batch...))
	}
	return s
}

// BenchmarkLargeStore times what must read every message, beside what must not.
func BenchmarkLargeStore(b *testing.B) {
	for _, size := range []int{50_000, 500_000} {
		s := largeStore(b, size)
		run := func(name string, work func()) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
		run("name", func() { idsInLog(b, s, Filter{Name: "name3"}, 50) })
		since := time.Now().Add(-10 * time.Minute)
		run("since", func() { idsInLog(b, s, Filter{Since: since}, size) })
		run("grep", func() { idsInLog(b, s, Filter{Grep: "absent"}, 50) })
		run("verify", func() { testkit.Must(b, s.Verify()) })
		run("upgrade", func() {
			testkit.Must(b, s.update(func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte(received)) }))
			testkit.Must(b, s.migrate())
		})
	}
}
