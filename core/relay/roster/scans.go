package roster

import (
	"sync"
	"time"
)

// hungAfter is when a scan is given up, so that the tool is scanned again.
const hungAfter = 30 * time.Second

// scans keeps each tool to one search for its sessions at a time, which all requests share.
type scans struct {
	mu     sync.Mutex
	latest map[string]*scan // by tool
	ended  sync.Map         // by tool: when the latest scan that has ended began
}

type scan struct {
	began time.Time
	done  chan struct{}
	stamp string // of what it depended on
	err   error
}

// demand is what makes a scan good enough for a request.
type demand struct {
	since    time.Time
	stamp    string
	patience time.Duration // how long a scan may run before the request goes on without it
}

func (d demand) metBy(sc *scan) bool { return !sc.began.Before(d.since) && sc.stamp == d.stamp }

func (sc *scan) isDone() bool {
	select {
	case <-sc.done:
		return true
	default:
		return false
	}
}

// await returns once a scan of the tool meets the demand, or has run for too long.
func (all *scans) await(id string, d demand, search func() error) error {
	for asked := time.Now(); ; {
		sc := all.joinOrStart(id, d, search)
		select {
		case <-sc.done:
		case <-time.After(time.Until(sc.began.Add(d.patience))):
		}
		if !sc.isDone() {
			return nil
		}
		if d.metBy(sc) || !sc.began.Before(asked) {
			return sc.err
		}
	}
}

// hasEnded reports whether a scan of the tool that began at a time, or later, has ended well.
func (all *scans) hasEnded(id string, since time.Time) bool {
	began, known := all.ended.Load(id)
	return known && !began.(time.Time).Before(since)
}

func (all *scans) joinOrStart(id string, d demand, search func() error) *scan {
	all.mu.Lock()
	defer all.mu.Unlock()
	switch sc := all.latest[id]; {
	case sc == nil:
	case !sc.isDone() && time.Since(sc.began) < hungAfter, sc.isDone() && sc.err == nil && d.metBy(sc):
		return sc
	}
	if all.latest == nil {
		all.latest = map[string]*scan{}
	}
	sc := &scan{began: time.Now(), done: make(chan struct{}), stamp: d.stamp}
	all.latest[id] = sc
	go func() {
		defer close(sc.done)
		if sc.err = search(); sc.err == nil {
			all.ended.Store(id, sc.began)
		}
	}()
	return sc
}
