package codex

import (
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/sys/proc"
)

func TestGoingBackFromAFork(t *testing.T) {
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	type situation struct {
		original, fork thread
		listening      int64
		windows        []*window
	}
	for name, c := range map[string]struct {
		change func(*situation)
		want   string // at second 200
	}{
		"it stays in the fork":    {func(*situation) {}, "fork"},
		"it goes back":            {func(s *situation) { s.original.reopened = second(160) }, "original"},
		"and forth":               {func(s *situation) { s.original.reopened, s.fork.reopened = second(160), second(170) }, "fork"},
		"nothing was listening":   {func(s *situation) { s.listening = 190 }, "fork original"},
		"and a prompt settles it": {func(s *situation) { s.listening, s.fork.Prompted = 190, 195 }, "fork"},
		"and so does going back":  {func(s *situation) { s.listening, s.original.reopened = 190, second(195) }, "original"},
		"listening had a gap":     {func(s *situation) { s.listening, s.original.reopened = 190, second(160) }, "fork original"},
		"the original changed its own goal": {
			func(s *situation) { s.original.reopened, s.original.Updated = second(160), 160 }, "fork original",
		},
		"another window may have opened it": {
			func(s *situation) { s.original.reopened, s.windows = second(160), append(s.windows, &window{}) }, "fork original",
		},
		"a window that has closed opened it": {
			func(s *situation) { s.original.reopened, s.original.opened = second(160), second(160) }, "fork original",
		},
		"no fork, and nothing was listening": {func(s *situation) { s.listening, s.fork.Original = 190, "" }, "fork"},
		"and the older one outlasts its minute": {
			func(s *situation) { s.listening, s.fork.Original, s.fork.loaded = 190, "", second(100) }, "fork original",
		},
	} {
		process := proc.Process{PID: 1}
		s := situation{
			original: thread{id: "original", loader: process, loaded: second(2), opened: second(2)},
			fork:     thread{id: "fork", loader: process, loaded: second(150), opened: second(150), description: description{Original: "original"}},
			windows:  []*window{{process: process}},
		}
		c.change(&s)
		if len(s.windows) > 1 {
			s.windows[1].started = second(100)
		}
		arrange(s.windows, []thread{s.original, s.fork}, second(200))
		var ids []string
		for _, choice := range s.windows[0].mayShow(second(s.listening), second(200)) {
			ids = append(ids, choice.id)
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatEachWindowMayShow(t *testing.T) {
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	const closed, a, b = 0, 1, 2 // the window a started at second 1, and b at second 100
	load := func(id string, by int, at int64, changes ...func(*thread)) thread {
		loaded := thread{id: id, loader: proc.Process{PID: by}, loaded: second(at), opened: second(at)}
		for _, change := range changes {
			change(&loaded)
		}
		return loaded
	}
	active := func(t *thread) { t.Status.Type = "active" }
	ranUntil := func(at int64) func(*thread) { return func(t *thread) { t.Updated = at } }
	prompted := func(at int64) func(*thread) { return func(t *thread) { t.Prompted = at } }
	joined := func(at int64) func(*thread) { return func(t *thread) { t.opened = second(at) } }

	for name, c := range map[string]struct {
		threads []thread
		want    string // what a may show, then b, at second 200
	}{
		"/new in one of two":         {[]thread{load("x", a, 2), load("y", b, 101), load("z", a, 150)}, "z|y"},
		"/resume of an older thread": {[]thread{load("x", a, 160), load("z", a, 150)}, "x|"},
		"a closed window's thread":   {[]thread{load("x", closed, 50)}, "|"},
		"one left during its turn":   {[]thread{load("x", a, 2, active), load("z", a, 150)}, "z x|"},
		"and that turn has ended":    {[]thread{load("x", a, 2, ranUntil(160)), load("z", a, 150)}, "z x|"},
		"and a prompt settles it":    {[]thread{load("x", a, 2, ranUntil(160)), load("z", a, 150, prompted(170))}, "z|"},
		"a prompt in the older one":  {[]thread{load("x", a, 2, prompted(170)), load("z", a, 150)}, "x|"},
		"closed in a turn, then resumed in a new window": {
			[]thread{load("x", closed, 99, joined(101)), load("y", a, 2)}, "y|x",
		},
		"resumed in a turn by a window with a thread of its own": {
			[]thread{load("x", closed, 50, joined(190)), load("y", a, 2), load("z", b, 195)}, "y x|z",
		},
		"and every window kept its own": {
			[]thread{load("x", closed, 50, joined(120)), load("y", a, 2), load("z", b, 101)}, "y|z",
		},
		"one thread in two windows": {[]thread{load("x", a, 2, joined(101))}, "x|x"},
		"and the first moves on":    {[]thread{load("x", a, 2, joined(101), prompted(180), active), load("z", a, 150)}, "z|x"},
	} {
		windows := []*window{{process: proc.Process{PID: a}, started: second(1)}, {process: proc.Process{PID: b}, started: second(100)}}
		arrange(windows, c.threads, second(200))
		var shown []string
		for _, w := range windows {
			var ids []string
			for _, choice := range w.mayShow(second(0), second(200)) {
				ids = append(ids, choice.id)
			}
			shown = append(shown, strings.Join(ids, " "))
		}
		if got := strings.Join(shown, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
