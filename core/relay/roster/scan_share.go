package roster

import (
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// hungAfter is when a scan is abandoned, so that the tool can be scanned again.
const hungAfter = 30 * time.Second

// scanner runs one scan of a tool's sessions at a time. Concurrent requests share that scan, and
// later requests reuse it for as long as it is fresh enough for them.
type scanner struct {
	flight    singleflight.Group
	running   atomic.Pointer[scan]
	succeeded atomic.Pointer[scan] // the latest scan to finish, or nil if that one failed
}

// scan is one search for a tool's sessions. What it finds goes into the roster.
type scan struct {
	began time.Time
	stamp string // see folderStamp
}

// freshness is what a request needs of a scan.
type freshness struct {
	since   time.Time
	stamp   string
	timeout time.Duration // counted from the scan's start, so that a hung scan delays only the first requests
}

func (f freshness) metBy(s *scan) bool {
	return s != nil && !s.began.Before(f.since) && s.stamp == f.stamp
}

// await returns once a scan is fresh enough, or has run past the timeout.
func (s *scanner) await(need freshness, search func() error) error {
	for asked := time.Now(); ; {
		began := time.Now()
		if running := s.running.Load(); running != nil {
			began = running.began
		} else if need.metBy(s.succeeded.Load()) {
			return nil
		}
		select {
		case result := <-s.flight.DoChan("", func() (any, error) { return s.run(need, search) }):
			if done := result.Val.(*scan); need.metBy(done) || !done.began.Before(asked) {
				return result.Err
			}
		case <-time.After(time.Until(began.Add(need.timeout))):
			return nil
		}
	}
}

func (s *scanner) run(need freshness, search func() error) (*scan, error) {
	if last := s.succeeded.Load(); need.metBy(last) { // it finished after await checked
		return last, nil
	}
	this := &scan{began: time.Now(), stamp: need.stamp}
	s.running.Store(this)
	defer s.running.CompareAndSwap(this, nil)
	defer time.AfterFunc(hungAfter, func() {
		s.flight.Forget("")
		s.running.CompareAndSwap(this, nil)
	}).Stop()
	if err := search(); err != nil {
		s.succeeded.Store(nil)
		return this, err
	}
	s.succeeded.Store(this)
	return this, nil
}
