package store

import (
	"errors"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// filled returns the bytes of a store with several levels of pages, and values longer than a page.
func filled(t *testing.T) []byte {
	s := opened(t, nil)
	testkit.Must(t, s.ChangeAgents([]Agent{web}, nil))
	for i := range 60 {
		testkit.Must(t, s.Add(&Message{To: []Recipient{{Identity: web.Identity, Ref: NewID()}}, Text: strings.Repeat("x", i*i*3)}))
	}
	return []byte(testkit.Read(t, s.folder.Messages()))
}

func TestADamagedStoreIsNamedOrElseWorks(t *testing.T) {
	whole := filled(t)
	page := os.Getpagesize()
	folder := host.Folder(t.TempDir())
	testkit.Property(t, func(t *rapid.T) {
		damaged := append([]byte{}, whole...)
		at := page * rapid.IntRange(0, len(whole)/page-1).Draw(t, "page")
		switch rapid.SampledFrom([]string{"truncate", "zero", "scramble"}).Draw(t, "damage") {
		case "truncate":
			damaged = damaged[:at+rapid.IntRange(1, page).Draw(t, "rest")]
		case "zero":
			clear(damaged[at : at+page])
		case "scramble":
			copy(damaged[at:], rapid.SliceOfN(rapid.ByteMin(0x80), page, page).Draw(t, "bytes"))
		}
		_ = os.Remove(folder.Messages())
		testkit.Write(t, folder.Messages(), string(damaged))

		_, _ = Count(folder) // as an uninstall does, which must not crash
		if err := Verify(folder); err != nil {
			if problem.From(err).Code != api.CodeStoreDamaged {
				t.Fatalf("got %v", err)
			}
			if testkit.Read(t, folder.Messages()) != string(damaged) {
				t.Fatal("checking the store changed it")
			}
			return
		}
		s, err := Open(folder)
		testkit.Must(t, err)
		defer s.Close()
		_, agentsErr := s.Agents()
		_, unreadErr := s.Unread(web.ID, 0)
		testkit.Must(t, errors.Join(agentsErr, unreadErr, s.Add(new(ping))))
	})
}

func TestAStoreThatFailedToOpenIsNotLeftLocked(t *testing.T) {
	folder := host.Folder(t.TempDir())
	testkit.Write(t, folder.Messages(), string(filled(t)[:2*os.Getpagesize()]))
	for range 2 {
		if _, err := Open(folder); err == nil || problem.From(err).Code != api.CodeStoreDamaged {
			t.Fatalf("got %v", err)
		}
	}
}
