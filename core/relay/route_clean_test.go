package relay_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// filesWith lists the files in the home that have a text in their name or their bytes.
func (r *rig) filesWith(text string) (found []string) {
	testkit.Must(r, filepath.WalkDir(r.host.Home(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // the relay may have just removed it
			if strings.Contains(path, text) || strings.Contains(string(data), text) {
				found = append(found, path)
			}
		}
		return nil
	}))
	return found
}

// fill stores messages while no relay runs.
func (r *rig) fill(count int, message func(s *store.Store, n int) *store.Message) {
	s, err := store.Open(r.folder)
	testkit.Must(r, err)
	defer s.Close()
	var batch []*store.Message
	for n := range count {
		if batch = append(batch, message(s, n)); len(batch) == 1000 || n == count-1 {
			testkit.Must(r, s.Add(batch...))
			batch = nil
		}
	}
}

func (p person) logged() (all []api.LoggedMessage) {
	testkit.Must(p.r, p.Log(p.r.Context(), client.LogQuery{}, func(page api.LogPage) error {
		all = append(all, page.Messages...)
		return nil
	}))
	return all
}

func TestAKillDuringCleanLosesNothingElse(t *testing.T) {
	const count = 4000
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	for name, hasCome := range map[string]func(r *rig, before fs.FileInfo, firstFile string) bool{
		"as the messages go": func(r *rig, before fs.FileInfo, _ string) bool {
			now, err := os.Stat(r.folder.Messages())
			return err != nil || !now.ModTime().Equal(before.ModTime())
		},
		"as the attachments go":  func(_ *rig, _ fs.FileInfo, firstFile string) bool { return !exists(firstFile) },
		"as the store is copied": func(r *rig, _ fs.FileInfo, _ string) bool { return exists(txn.Temp(r.folder.Messages())) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.fill(count, func(s *store.Store, n int) *store.Message {
				m := &store.Message{Channel: "c", Text: fmt.Sprint("new ", n, "."), Sent: time.Now()}
				if n%2 == 0 {
					m.Text, m.Sent = fmt.Sprint("doomed ", n, "."), time.Now().AddDate(-1, 0, 0)
				}
				if n%400 < 2 {
					file, err := s.SaveFile("a", strings.NewReader(m.Text))
					testkit.Must(t, err)
					m.Files = []store.File{file}
				}
				return m
			})
			sam, query := r.person("sam"), client.CleanQuery{Before: time.Now().Add(-time.Hour)}
			all := sam.logged()
			plan, err := sam.PlanClean(t.Context(), query)
			testkit.Must(t, err)
			before, err := os.Stat(r.folder.Messages())
			testkit.Must(t, err)
			pid, done := r.pid(), make(chan error, 1)
			go func() {
				_, err := sam.Clean(t.Context(), query, plan)
				done <- err
			}()
			for len(done) == 0 && !hasCome(r, before, all[0].Files[0].Path) {
				time.Sleep(100 * time.Microsecond)
			}
			testkit.Must(t, syscall.Kill(pid, syscall.SIGKILL))
			<-done
			r.stop()

			left := map[uint64]string{}
			for _, m := range sam.logged() {
				left[m.ID] = m.Text
			}
			lastGone := ""
			for _, m := range all {
				if _, isLeft := left[m.ID]; !isLeft && strings.HasPrefix(m.Text, "doomed") {
					lastGone = m.Text
				} else if left[m.ID] != m.Text || len(m.Files) > 0 && testkit.Read(t, m.Files[0].Path) != m.Text {
					t.Fatalf("message %d is not whole", m.ID)
				}
			}
			if lastGone != "" {
				r.eventually("the next relay to erase what was deleted", func() bool { return len(r.filesWith("doomed 0."))+len(r.filesWith(lastGone)) == 0 })
			}
			_, err = sam.Clean(t.Context(), query, plan)
			testkit.Must(t, err)
			if found, kept := r.filesWith("doomed"), len(sam.logged()); len(found) > 0 || kept != count/2 {
				t.Errorf("%d messages are left, and the deleted ones are in %q", kept, found)
			}
		})
	}
}

func TestCleanDeletesOnlyWhatItPreviewed(t *testing.T) {
	r := newRig(t)
	sam := r.person("sam")
	sam.send(client.Draft{Channel: "c", Text: "posted"})
	sam.dm("sam", "unread at the preview")
	query := client.CleanQuery{Before: time.Now().Add(time.Hour)}
	plan, err := sam.PlanClean(t.Context(), query)
	testkit.Must(t, err)
	testkit.Must(t, sam.MarkRead(t.Context(), sam.unread()...))
	sam.send(client.Draft{Channel: "c", Text: "posted since"})
	cleaned, err := sam.Clean(t.Context(), query, plan)
	if err != nil || plan.Messages != 1 || plan.Spared != 1 || cleaned.Messages != 1 || len(sam.logged()) != 2 {
		t.Errorf("planned %+v, cleaned %+v: %v", plan, cleaned, err)
	}
}

// BenchmarkWaitShowAndCancel times a wait for and a show of the oldest task in a store, and a cancel of its newest messages.
func BenchmarkWaitShowAndCancel(b *testing.B) {
	for _, size := range []int{50_000, 500_000} {
		r := newRig(b)
		sam, bob := r.person("sam"), r.person("bob")
		bob.unread()
		question := sam.send(client.Draft{To: "bob", Text: "ready?", Ask: true})
		bob.send(client.Draft{To: "sam", Text: "yes", ReplyTo: question.ID})
		r.stop()
		var first store.Message
		r.fill(size, func(s *store.Store, n int) *store.Message {
			if n == 0 {
				first, _ = s.Message(question.ID)
			}
			return &store.Message{From: first.From, To: first.To, Text: strings.Repeat("word ", 40), Sent: time.Now(), ReplyTo: uint64(n % 2 * (n + 2))}
		})
		r.agents() // starts the relay
		b.Run(fmt.Sprint("wait/", size), func(b *testing.B) {
			for b.Loop() {
				sent, err := sam.Sent(b.Context(), question.ID)
				testkit.Must(b, err)
				_, err = sam.Wait(b.Context(), sent, nil)
				testkit.Must(b, err)
			}
		})
		b.Run(fmt.Sprint("show/", size), func(b *testing.B) {
			for b.Loop() {
				testkit.Must(b, sam.Task(b.Context(), question.ID, func(api.LogPage) error { return nil }))
			}
		})
		b.Run(fmt.Sprint("cancel/", size), func(b *testing.B) {
			for id := uint64(size); b.Loop(); id -= 2 {
				result, err := sam.Cancel(b.Context(), id)
				if err != nil || !result.InTime() {
					b.Fatal(result, err)
				}
			}
		})
	}
}
