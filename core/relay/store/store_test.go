package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

// contents is every key and value, by bucket.
type contents map[string]map[string]string

// sequences is no bucket: in a file of contents, it has the sequence of each bucket.
const sequences = "(sequences)"

// What testdata/format-1.json holds. Stores like it exist, so that file never changes.
var (
	then  = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	alice = Agent{Identity: Identity{"aaaaaaaaaaaa", "alice"}, Kind: "person", Joined: then}
	web   = Agent{Identity: Identity{"bbbbbbbbbbbb", "opencode-web"}, Kind: "opencode", Joined: then, Process: proc.Process{PID: 7, Start: 8}, Session: "ses_1", Token: "secret"}
	ping  = Message{
		ID: 1, From: alice.Identity, To: []Recipient{{web.Identity, "1a2b3c4d5e6f"}}, Text: "ping", Sent: then,
		ReplyTo: 2, Chain: 3, Channel: "general", Thread: 4, Files: []File{{"fcccccccccccc", "a.txt", 5}},
	}
)

func format1(t *testing.T) contents { return readContents(t, "format-1") }

func readContents(t *testing.T, name string) (all contents) {
	testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, "testdata/"+name+".json")), &all))
	return all
}

func folderWith(t *testing.T, all contents) host.Folder {
	folder := host.Folder(t.TempDir())
	db, err := bolt.Open(folder.Messages(), 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	testkit.Must(t, err)
	defer db.Close()
	testkit.Must(t, db.Update(func(tx *bolt.Tx) error {
		for name, pairs := range all {
			if name == sequences {
				continue
			}
			into, err := tx.CreateBucket([]byte(name))
			testkit.Must(t, err)
			sequence, _ := strconv.ParseUint(all[sequences][name], 10, 64) // 0 if there is none
			testkit.Must(t, into.SetSequence(sequence))
			for key, value := range pairs {
				testkit.Must(t, into.Put([]byte(key), []byte(value)))
			}
		}
		return nil
	}))
	return folder
}

func opened(t *testing.T, all contents) *Store {
	s, err := Open(folderWith(t, all))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.Close()) })
	return s
}

func dump(t *testing.T, s *Store) contents {
	all := contents{}
	testkit.Must(t, s.view(func(tx *bolt.Tx) error {
		return tx.ForEach(func(name []byte, from *bolt.Bucket) error {
			all[string(name)] = map[string]string{}
			return from.ForEach(func(key, value []byte) error {
				all[string(name)][string(key)] = string(value)
				return nil
			})
		})
	}))
	return all
}

func TestFormat1IsRead(t *testing.T) {
	s := opened(t, format1(t))
	expect := func(want any) func(any, error) {
		return func(got any, err error) {
			t.Helper()
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Error(err, diff)
			}
		}
	}
	known, err := s.Agents()
	if len(known) > 0 {
		known[0].Seen = time.Time{} // the migration sets it
	}
	expect([]Agent{alice, web})(known, err)
	expect(ping)(s.ByRef("1a2b3c4d5e6f"))
	expect(ping)(s.ByFile("fcccccccccccc"))
	postsIn := func(channel string) ([]Message, error) {
		found, _, err := s.PostsBefore(channel, 0, 9)
		return found, err
	}
	expect([]Message{ping})(postsIn("general"))
	expect([]Message{ping})(s.Unread(web.ID, 0))
	expect([]Message{ping})(s.Queued(web.ID, 9, func(Delivery) bool { return true }))
	expect([]Message(nil))(postsIn("gen"))
}

func TestFormat2KeepsTheEntriesOfFormat1(t *testing.T) {
	s := opened(t, nil)
	testkit.Must(t, s.ChangeAgents([]Agent{alice}, nil))
	testkit.Must(t, s.ChangeAgents([]Agent{web}, nil))
	testkit.Must(t, s.Add(new(ping)))
	written := dump(t, s)
	for _, added := range []bucket{received, summaries, asks, settings, arrivals, owed, holds, pairs, causes, links, untold, cancels} {
		delete(written, string(added))
	}
	want := format1(t)
	want["meta"]["version"] = "2"
	if diff := cmp.Diff(want, written); diff != "" {
		t.Error(diff)
	}
}

func TestOtherStoresAreRefusedUnchanged(t *testing.T) {
	for cause, all := range map[string]contents{
		"a newer relay":   {"meta": {"product": product, "version": "3"}},
		"another program": {"things": {"a": "b"}},
	} {
		folder := folderWith(t, all)
		before := testkit.Snapshot(t, string(folder))
		_, openErr := Open(folder)
		_, countErr := Count(folder)
		for _, err := range []error{openErr, countErr} {
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want %q", err, cause)
			}
		}
		before.Check(t, string(folder))
	}
}

func TestExpiryLeavesNoTraceAndSparesTheRest(t *testing.T) {
	s := opened(t, nil)
	empty := dump(t, s)
	var paths []string
	var saved []File
	for range 3 {
		file, err := s.SaveFile("a.txt", strings.NewReader("a"))
		testkit.Must(t, err)
		saved, paths = append(saved, file), append(paths, s.Path(file))
	}
	paths = append(paths, filepath.Join(s.folder.Attachments(), "the person's own"))
	testkit.Write(t, paths[3], "")
	const attached, orphan, uploading, foreign = 0, 1, 2, 3
	for _, old := range []int{attached, orphan, foreign} {
		testkit.Must(t, os.Chtimes(paths[old], then, then))
	}
	testkit.Must(t, s.update(func(tx *bolt.Tx) error {
		for range pruneBatch + 1 {
			message := ping
			message.Files = saved[:1]
			testkit.Must(t, s.add(tx, &message))
			testkit.Must(t, unread.in(tx).Delete(listKey(web.ID, message.ID)))
		}
		return nil
	}))
	expireAndExpect := func(before time.Time, want ...bool) {
		testkit.Must(t, s.Prune(before))
		for i, path := range paths {
			if _, err := os.Stat(path); (err == nil) != want[i] {
				t.Errorf("file %d: want kept = %v", i, want[i])
			}
		}
	}
	expireAndExpect(then, []bool{attached: true, uploading: true, foreign: true}...)
	expireAndExpect(then.Add(time.Second), []bool{uploading: true, foreign: true}...)
	if diff := cmp.Diff(empty, dump(t, s)); diff != "" {
		t.Error(diff)
	}
}
