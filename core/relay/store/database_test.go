package store

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

var entries = []byte("entries")

func openedFile(t testing.TB) *database {
	path := filepath.Join(t.TempDir(), "db")
	testkit.Must(t, createDatabase(path, func(tx *bolt.Tx) error {
		_, err := tx.CreateBucket(entries)
		return err
	}))
	d, err := openDatabase(path, false)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, d.Close()) })
	return d
}

func add(tx *bolt.Tx) error { return tx.Bucket(entries).Put([]byte(rand.Text()), []byte("ping")) }

func TestOurOwnPanicIsNotCalledDamage(t *testing.T) {
	d := openedFile(t)
	testkit.Must(t, d.update(add))
	for name, bug := range map[string]func(*bolt.Tx) error{
		"a panic":       func(*bolt.Tx) error { panic("oops") },
		"a nil pointer": func(*bolt.Tx) error { return errors.New((*database)(nil).path) },
		"in a library":  func(*bolt.Tx) error { return errors.New(strings.Repeat("x", -len(d.path))) },
		"called back by bbolt": func(tx *bolt.Tx) error {
			return tx.Bucket(entries).ForEach(func(_, _ []byte) error { panic("oops") })
		},
	} {
		for _, err := range []error{d.view(bug), d.update(bug)} {
			if err == nil || problem.From(err).Code != "internal" || !strings.Contains(err.Error(), "database_test.go") {
				t.Errorf("%s: got %v, want a bug with its stack", name, err)
			}
		}
	}
	testkit.Must(t, d.update(add))
}

func TestOneFailingWriteSparesTheOthersInItsBatch(t *testing.T) {
	refusal := errors.New("refused")
	for name, fail := range map[string]func() error{"an error": func() error { return refusal }, "a panic": func() error { panic(refusal) }} {
		d := openedFile(t)
		const count, faulty = 5, 2
		var writers sync.WaitGroup
		d.writing.Lock()
		for i := range count {
			writers.Go(func() {
				err := d.update(func(tx *bolt.Tx) error {
					if err := add(tx); err != nil || i != faulty {
						return err
					}
					return fail()
				})
				if (err != nil) != (i == faulty) {
					t.Errorf("%s: write %d gave %v", name, i, err)
				}
			})
		}
		for len(d.waiting) < count {
			time.Sleep(time.Millisecond)
		}
		d.writing.Unlock()
		writers.Wait()
		testkit.Must(t, d.view(func(tx *bolt.Tx) error {
			if stored := tx.Bucket(entries).Stats().KeyN; stored != count-1 {
				t.Errorf("%s: %d are stored", name, stored)
			}
			return nil
		}))
	}
}

// BenchmarkManyWriters has 50 senders store an entry each, with and without shared syncs.
func BenchmarkManyWriters(b *testing.B) {
	d := openedFile(b)
	d.current.NoSync = false // tests otherwise skip syncs
	for name, update := range map[string]func(func(*bolt.Tx) error) error{"shared": d.update, "separate": d.current.Update} {
		b.Run(name, func(b *testing.B) {
			d.noteWrite()
			for b.Loop() {
				var writers sync.WaitGroup
				for range 50 {
					writers.Go(func() { testkit.Must(b, update(add)) })
				}
				writers.Wait()
			}
		})
	}
}

// bbolt meets the change to the file with its locks held, and never releases them.
func TestAFileSpoiltUnderATransactionIsGivenUp(t *testing.T) {
	for name, spoilDuring := range map[string]func(d *database, spoil func()) error{
		"a write": func(d *database, spoil func()) error {
			return d.update(func(tx *bolt.Tx) error { spoil(); return add(tx) })
		},
		"the start of a read": func(d *database, spoil func()) error {
			d.writing.Lock() // a read does not check the file while a write is under way
			defer d.writing.Unlock()
			spoil()
			return d.view(func(*bolt.Tx) error { return nil })
		},
	} {
		for how, content := range map[string]string{"emptied": "", "overwritten": strings.Repeat("x", 1<<20)} {
			t.Run(how+" during "+name, func(t *testing.T) {
				d := openedFile(t) // whose Close, at the end, must return
				err := spoilDuring(d, func() { testkit.Must(t, os.WriteFile(d.path, []byte(content), 0o600)) })
				if !errors.Is(err, errDamaged) {
					t.Errorf("the transaction gives %v", err)
				}
				if err := d.update(add); !errors.Is(err, errReplaced) {
					t.Errorf("the next write gives %v", err)
				}
			})
		}
	}
}
