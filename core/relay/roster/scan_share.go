package roster

import (
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// hungAfter is when a scan is abandoned, so that the tool can be scanned again.
const hungAfter = 30 * time.Second

// scans runs one scan of each tool's sessions at a time. Concurrent requests share that scan, and
// later requests reuse it for as long as it is fresh enough for them. Each map is keyed by tool id.
type scans struct {
	flights  singleflight.Group
	running  sync.Map // of time.Time: when the scan in progress began
	finished sync.Map // of scan: the latest
}

// scan is a finished search for one tool's sessions. What it found is in the roster.
type scan struct {
	began time.Time
	stamp string // see folderStamp
	err   error
}

// demand is what makes a scan fresh enough for a request.
type demand struct {
	since   time.Time
	stamp   string
	timeout time.Duration // counted from the scan's start, so that a hung scan delays only the first requests
}

func (d demand) metBy(s scan) bool { return !s.began.Before(d.since) && s.stamp == d.stamp }

// await returns once a scan of the tool meets the demand, or has run past the demand's timeout.
func (all *scans) await(id string, d demand, search func() error) error {
	for asked := time.Now(); ; {
		began, isRunning := all.runningSince(id)
		if last, ok := all.succeeded(id); ok && !isRunning && d.metBy(last) {
			return nil
		}
		select {
		case result := <-all.flights.DoChan(id, func() (any, error) { return all.run(id, d, search), nil }):
			if done := result.Val.(scan); d.metBy(done) || !done.began.Before(asked) {
				return done.err
			}
		case <-time.After(time.Until(began.Add(d.timeout))):
			return nil
		}
	}
}

// runningSince returns when the scan in progress began, or the present if none is in progress.
// It abandons a scan that has hung.
func (all *scans) runningSince(id string) (began time.Time, isRunning bool) {
	stored, isRunning := all.running.Load(id)
	if isRunning && time.Since(stored.(time.Time)) < hungAfter {
		return stored.(time.Time), true
	}
	if isRunning && all.running.CompareAndDelete(id, stored) {
		all.flights.Forget(id)
	}
	return time.Now(), false
}

func (all *scans) run(id string, d demand, search func() error) scan {
	if last, ok := all.succeeded(id); ok && d.metBy(last) { // it finished after await checked
		return last
	}
	s := scan{began: time.Now(), stamp: d.stamp}
	all.running.Store(id, s.began)
	defer all.running.CompareAndDelete(id, s.began)
	s.err = search()
	all.finished.Store(id, s)
	return s
}

// succeeded returns the tool's latest finished scan, unless that failed.
func (all *scans) succeeded(id string) (scan, bool) {
	stored, _ := all.finished.Load(id)
	last, ok := stored.(scan)
	return last, ok && last.err == nil
}

// succeededSince reports whether a scan of the tool that began at a time, or later, has succeeded.
func (all *scans) succeededSince(id string, since time.Time) bool {
	last, ok := all.succeeded(id)
	return ok && !last.began.Before(since)
}
