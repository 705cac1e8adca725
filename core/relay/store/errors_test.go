package store

import (
	"errors"
	"fmt"
	"syscall"
	"testing"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// A limit on the size of files stands for a disk that refuses to let the file grow.
func TestAStoreThatCannotGrowSaysThatTheDiskIsFull(t *testing.T) {
	if ranInOwnProcess(t) {
		return
	}
	big := func(tx *bolt.Tx) error { return tx.Bucket(entries).Put([]byte("big"), make([]byte, 8<<20)) }
	for name, growsFirst := range map[string]bool{"as it is resized": true, "as a page is written": false} {
		d := openedFile(t)
		d.current.NoGrowSync = !growsFirst
		var usual syscall.Rlimit
		testkit.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4 << 20, Max: usual.Max}))
		err := d.update(big)
		testkit.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if err == nil || problem.From(err).Code != api.CodeDiskFull {
			t.Errorf("%s: got %v", name, err)
		}
		testkit.Must(t, d.update(big))
	}
}

func TestOnlyBoltsOwnWordsAreTakenForASystemError(t *testing.T) {
	d := openedFile(t)
	for text, want := range map[string]string{
		"file sync error: " + syscall.ENOSPC.Error():      api.CodeDiskFull,
		"file resize error: " + syscall.EDQUOT.Error():    api.CodeDiskFull,
		"file sync error: " + syscall.EIO.Error():         api.CodeStoreUnusable,
		fmt.Sprint("no agent is called ", syscall.ENOSPC): "",
	} {
		if got := problem.From(d.update(func(*bolt.Tx) error { return errors.New(text) })).Code; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
