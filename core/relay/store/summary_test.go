package store

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/testkit"
)

func identity(n int) Identity { return Identity{fmt.Sprint("id", n), fmt.Sprint("name", n)} }

func idsInLog(t testkit.T, s *Store, filter Filter, count int) (ids []uint64) {
	span, _, err := s.Tail(filter, Span{Before: math.MaxUint64}, count)
	testkit.Must(t, err)
	page, _, err := s.Log(filter, span)
	testkit.Must(t, err)
	for _, m := range page {
		ids = append(ids, m.ID)
	}
	return ids
}

func TestSummariesHideNothing(t *testing.T) {
	s := opened(t, nil)
	var all []*Message
	for i := range 5 * blockSize {
		m := &Message{From: identity(i / 200), To: []Recipient{{Identity: identity(i/200 + i%2)}}, Sent: then.Add(time.Duration(i) * 700 * time.Millisecond)}
		if i%500 == 499 {
			m.Channel = "ops"
			m.Sent = then // the clock was set back
		}
		all = append(all, m)
	}
	testkit.Must(t, s.Add(all...))
	testkit.Property(t, func(r *rapid.T) {
		a, b := identity(rapid.IntRange(0, 8).Draw(r, "a")), identity(rapid.IntRange(0, 8).Draw(r, "b"))
		at := all[rapid.IntRange(0, len(all)-1).Draw(r, "at")].Sent
		count := rapid.IntRange(1, 600).Draw(r, "count")
		with := func(m *Message) bool { return m.From == a || m.To[0].Identity == a }
		for _, c := range []struct {
			filter Filter
			picks  func(*Message) bool
		}{
			{Filter{Own: a.ID}, with},
			{Filter{Name: a.Name}, with},
			{Filter{Name: "renamed", Holders: []string{a.ID}}, with},
			{Filter{Name: a.Name, Other: "renamed", OtherHolders: []string{b.ID}}, func(m *Message) bool {
				return m.From == a && m.To[0].Identity == b || m.From == b && m.To[0].Identity == a
			}},
			{Filter{Channel: "ops"}, func(m *Message) bool { return m.Channel == "ops" }},
			{Filter{Since: at}, func(m *Message) bool { return !m.Sent.Before(at) }},
			{Filter{Until: at}, func(m *Message) bool { return m.Sent.Before(at) }},
		} {
			var want []uint64
			for _, m := range all {
				if c.picks(m) {
					want = append(want, m.ID)
				}
			}
			if got := idsInLog(r, s, c.filter, count); !slices.Equal(got, want[max(0, len(want)-count):]) {
				r.Fatalf("%+v: got %v, want the last %d of %v", c.filter, got, count, want)
			}
		}
	})
}

func TestTheLogReadsOnlyTheBlocksThatItNeeds(t *testing.T) {
	s := opened(t, nil)
	var all []*Message
	for id := 1; id < 3*blockSize; id++ {
		all = append(all, &Message{From: identity(id / blockSize), Sent: then.Add(time.Duration(id/blockSize) * time.Hour)})
	}
	testkit.Must(t, s.Add(all...))
	check := func() {
		for _, filter := range []Filter{{Name: "name1"}, {Since: then.Add(time.Minute), Until: then.Add(61 * time.Minute)}} {
			for block, want := range []bool{true, false, true} {
				if got := summary(dump(t, s)[string(summaries)][string(idKey(uint64(block)))]).rulesOut(filter); got != want {
					t.Errorf("%+v rules out block %d: %v", filter, block, got)
				}
			}
		}
	}
	check()
	testkit.Must(t, s.update(func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte(summaries)) })) // as a migration leaves it
	testkit.Must(t, s.update(createBuckets))
	testkit.Must(t, s.Prune(then))
	check()
}

func TestGrepIgnoresCaseAndReadsOnlyTheText(t *testing.T) {
	s := opened(t, nil)
	for _, text := range []string{"Rebase on MAIN", "a <b> & \"c\"\nd", "ΟΔΟΣ Zoë", strings.Repeat("x", 1000) + ".*"} {
		testkit.Must(t, s.Add(&Message{From: alice.Identity, Text: text}))
	}
	for grep, want := range map[string][]uint64{"on main": {1}, "<B> & \"c\"\n": {2}, "οδος ZOË": {3}, ".*": {4}, "alice": nil, "u003c": nil} {
		if got := idsInLog(t, s, Filter{Grep: grep}, 9); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", grep, got, want)
		}
	}
}
