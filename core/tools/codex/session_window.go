package codex

import (
	"slices"
	"time"

	"agentrelay.invalid/relay/core/sys/proc"
)

const (
	// unloadDelay is how long the daemon keeps an idle thread that no window has open.
	unloadDelay = time.Minute
	// unloadTimeout is unloadDelay with a margin.
	unloadTimeout = unloadDelay + 10*time.Second

	// openTimeout is the most that a window is taken to need between loading a thread and showing it.
	openTimeout = 10 * time.Second
)

// window is a Codex at a terminal. The daemon does not say what it shows, so that is worked out
// from when each of its threads was last opened or typed in.
type window struct {
	process proc.Process
	started time.Time // zero if it is not known
	isAlone bool      // no other window is open
	views   []view
	// maybeJoined are threads that this window or another has opened.
	maybeJoined []thread
}

// view is a thread that a window has opened.
type view struct {
	thread
	used time.Time // when it was last known to be on screen
}

func viewOf(t thread, opened time.Time) view {
	if prompted := time.Unix(t.Prompted, 0); prompted.After(opened) {
		return view{t, prompted}
	}
	return view{t, opened}
}

func lastUsed(views []view) view {
	return slices.MaxFunc(views, func(a, b view) int { return a.used.Compare(b.used) })
}

// arrange records in each window the threads that it has opened. The windows must be oldest first.
func arrange(windows []*window, threads []thread, now time.Time) {
	for _, w := range windows {
		w.isAlone = len(windows) == 1
		for _, t := range threads {
			if t.loader == w.process {
				w.views = append(w.views, viewOf(t, t.loaded))
			}
		}
	}
	empty := slices.DeleteFunc(slices.Clone(windows), func(w *window) bool { return len(w.views) > 0 })
	for _, t := range threads {
		if joiner := lastToStart(empty, t); joiner != nil {
			joiner.views = append(joiner.views, viewOf(t, t.opened))
			for _, w := range windows {
				w.dropIfLeft(t)
			}
			continue
		}
		// Once the thread that the joiner left has been unloaded, that window is an empty one.
		for _, w := range windows {
			if now.Sub(t.opened) < unloadTimeout && w.mayHaveJoined(t) {
				w.maybeJoined = append(w.maybeJoined, t)
			}
		}
	}
}

// lastToStart returns the newest of the windows that may have joined a thread, or nil.
func lastToStart(windows []*window, joined thread) *window {
	for _, w := range slices.Backward(windows) {
		if w.mayHaveJoined(joined) {
			return w
		}
	}
	return nil
}

// mayHaveJoined reports whether the window may have opened a thread without loading it, as it
// does when the thread is in a turn or in another window.
func (w *window) mayHaveJoined(t thread) bool {
	if w.process == t.loader || !t.opened.After(w.started) {
		return false
	}
	return w.started.After(t.loaded) || t.opened.Sub(t.loaded) > openTimeout
}

// dropIfLeft takes a thread from the window that loaded it, if that one has loaded another since.
// What is typed in the thread now is typed elsewhere.
func (w *window) dropIfLeft(t thread) {
	if w.process == t.loader && slices.ContainsFunc(w.views, func(v view) bool { return v.loaded.After(t.loaded) }) {
		w.views = slices.DeleteFunc(w.views, func(v view) bool { return v.id == t.id })
	}
}

// mayShow returns the threads that may be on screen, the last used first. The listening argument is
// the time since which the relay has been notified of every opening.
func (w *window) mayShow(listening, now time.Time) []thread {
	if len(w.views) == 0 {
		return nil
	}
	last := lastUsed(w.views)
	if back, isCertain := w.wentBackFrom(last, listening); isCertain {
		return []thread{back}
	}
	choices := []thread{last.thread}
	for _, v := range w.views {
		mayHaveGoneBack := v.reopened.After(last.used) || listening.After(last.used) && w.keepsOpen(v, last, now)
		if v.id != last.id && (mayHaveGoneBack || v.ranAfter(last.used)) {
			choices = append(choices, v.thread)
		}
	}
	for _, t := range w.maybeJoined {
		if t.opened.After(last.used) {
			choices = append(choices, t)
		}
	}
	return choices
}

// ranAfter reports whether the thread has been in a turn. Going back to it then does not load it again.
func (t thread) ranAfter(moment time.Time) bool {
	return t.isActive() || time.Unix(t.Updated, 0).After(moment)
}

// wentBackFrom returns the thread that was reopened after the last one was used. The daemon does
// not say by whom, and a thread that runs can change its own goal, so it is not always certain.
func (w *window) wentBackFrom(last view, listening time.Time) (back thread, isCertain bool) {
	latest := slices.MaxFunc(w.views, func(a, b view) int { return a.reopened.Compare(b.reopened) })
	wasHeard := latest.reopened.After(last.used) && latest.reopened.After(listening)
	byThisWindow := w.isAlone && latest.opened.Sub(latest.loaded) < openTimeout
	return latest.thread, wasHeard && byThisWindow && !latest.ranAfter(last.used)
}

// keepsOpen reports whether the window can go back to a thread without loading it again. That is
// so for the original of a fork, which also stays loaded where another would not.
func (w *window) keepsOpen(left, last view, now time.Time) bool {
	isForked := slices.ContainsFunc(w.views, func(v view) bool { return v.Original == left.id })
	return isForked || now.Sub(last.loaded) > unloadDelay
}
