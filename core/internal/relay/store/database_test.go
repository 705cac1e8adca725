package store

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/testkit"
)

func TestOurOwnPanicIsNotCalledDamage(t *testing.T) {
	s := opened(t, nil)
	testkit.Must(t, s.SaveAgent(web))
	for name, bug := range map[string]func(*bolt.Tx) error{
		"a panic":       func(*bolt.Tx) error { panic("oops") },
		"a nil pointer": func(*bolt.Tx) error { return errors.New((*Message)(nil).Text) },
		"in a library":  func(*bolt.Tx) error { return errors.New(strings.Repeat("x", -len(web.ID))) },
		"called back by bbolt": func(tx *bolt.Tx) error {
			return agents.in(tx).ForEach(func(_, _ []byte) error { panic("oops") })
		},
	} {
		for _, err := range []error{s.db.View(bug), s.db.Update(bug)} {
			if err == nil || problem.From(err).Code != "internal" || !strings.Contains(err.Error(), "database_test.go") {
				t.Errorf("%s: got %v, want a bug with its stack", name, err)
			}
		}
	}
	testkit.Must(t, s.Add(new(ping)))
}

func TestOneFailingWriteSparesTheOthersInItsBatch(t *testing.T) {
	refusal := errors.New("refused")
	for name, fail := range map[string]func() error{"an error": func() error { return refusal }, "a panic": func() error { panic(refusal) }} {
		s := opened(t, nil)
		const count, faulty = 5, 2
		var writers sync.WaitGroup
		s.db.writing.Lock()
		for i := range count {
			writers.Go(func() {
				err := s.db.Update(func(tx *bolt.Tx) error {
					if err := add(tx, new(ping)); err != nil || i != faulty {
						return err
					}
					return fail()
				})
				if (err != nil) != (i == faulty) {
					t.Errorf("%s: write %d gave %v", name, i, err)
				}
			})
		}
		for len(s.db.waiting) < count {
			time.Sleep(time.Millisecond)
		}
		s.db.writing.Unlock()
		writers.Wait()
		if stored, err := s.Count(); stored != count-1 {
			t.Errorf("%s: %d are stored, %v", name, stored, err)
		}
	}
}

// BenchmarkManyWriters has 50 senders store a message each, with and without shared syncs.
func BenchmarkManyWriters(b *testing.B) {
	s, err := Open(host.Folder(b.TempDir()))
	testkit.Must(b, err)
	defer s.Close()
	s.db.current.NoSync = false // tests otherwise skip syncs
	for name, update := range map[string]func(func(*bolt.Tx) error) error{"shared": s.db.Update, "separate": s.db.current.Update} {
		b.Run(name, func(b *testing.B) {
			s.db.noteWrite()
			for b.Loop() {
				var writers sync.WaitGroup
				for range 50 {
					writers.Go(func() { testkit.Must(b, update(func(tx *bolt.Tx) error { return add(tx, new(ping)) })) })
				}
				writers.Wait()
			}
		})
	}
}
