package store_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// The texts imitate the stored fields, which a filter must not fall for.
func TestLogPagesHoldExactlyWhatAFilterPicks(t *testing.T) {
	s, err := store.Open(host.Folder(t.TempDir()))
	testkit.Must(t, err)
	defer s.Close()
	identities := []store.Identity{{ID: "a1", Name: "ann"}, {ID: "b2", Name: "anna"}, {ID: "c3", Name: "cy"}, {ID: "a1", Name: "renamed"}}
	start := time.Date(2026, time.March, 12, 0, 0, 0, 0, time.UTC)
	var all []*store.Message
	for i := range 60 {
		m := &store.Message{
			From: identities[i%4], To: []store.Recipient{{Identity: identities[i/4%4]}}, Channel: []string{"", "ops", "ops2"}[i%3],
			Text: `"from":{"id":"c3","name":"cy"},"channel":"ops"`, Sent: start.Add(time.Duration(i*7%60) * time.Minute),
		}
		if i%25 == 0 {
			m.Text += strings.Repeat("x", 1<<20) // ends a page
		}
		all = append(all, m)
	}
	testkit.Must(t, s.Add(all...))

	testkit.Property(t, func(r *rapid.T) {
		filter := store.Filter{
			Own:     rapid.SampledFrom([]string{"", "c3"}).Draw(r, "own"),
			Name:    rapid.SampledFrom([]string{"", "ann", "cy"}).Draw(r, "name"),
			Holders: rapid.SampledFrom([][]string{nil, {"a1"}}).Draw(r, "holders"),
			Channel: rapid.SampledFrom([]string{"", "ops"}).Draw(r, "channel"),
			Since:   start.Add(time.Duration(rapid.IntRange(0, 60).Draw(r, "since")) * time.Minute),
		}
		span := store.Span{After: rapid.Uint64Range(0, 30).Draw(r, "after"), Before: 70 - rapid.Uint64Range(0, 69).Draw(r, "before")}
		count := 70 - rapid.IntRange(0, 69).Draw(r, "count")
		var want, got []uint64
		for _, m := range all {
			named := func(p store.Identity) bool { return p.Name == filter.Name || slices.Contains(filter.Holders, p.ID) }
			own := filter.Own == "" || m.From.ID == filter.Own || m.To[0].ID == filter.Own
			with := filter.Name == "" || named(m.From) || named(m.To[0].Identity)
			inChannel := filter.Channel == "" || m.Channel == filter.Channel
			if own && with && inChannel && !m.Sent.Before(filter.Since) && span.After < m.ID && m.ID < span.Before {
				want = append(want, m.ID)
			}
		}
		span, cut, err := s.Tail(filter, span, count)
		for err == nil && !span.Empty() {
			var page []store.Message
			page, span, err = s.Log(filter, span)
			for _, m := range page {
				got = append(got, m.ID)
			}
		}
		if err != nil || cut != (len(want) > count) || !slices.Equal(got, want[max(0, len(want)-count):]) {
			r.Fatalf("got %v, cut %v, %v; want the last %d of %v", got, cut, err, count, want)
		}
	})
}
