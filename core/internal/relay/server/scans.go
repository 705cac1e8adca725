package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

const (
	// tick is the time between looks at the sessions while something depends on them. A scan
	// serves every request for a little less than that.
	tick       = time.Second
	maxScanAge = 750 * time.Millisecond

	// A request goes on with what was known before once a scan has run for this long.
	scanPatience      = 2 * time.Second
	briefScanPatience = 100 * time.Millisecond

	// clockStep is how coarse a folder's time of change may be.
	clockStep = 20 * time.Millisecond
)

// scans keeps each tool to one search for its sessions at a time, which all requests share.
type scans struct {
	mu       sync.Mutex
	running  map[string]*scan // by tool
	finished map[string]*scan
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
	patience time.Duration
}

func (d demand) metBy(sc *scan) bool {
	return sc != nil && !sc.began.Before(d.since) && sc.stamp == d.stamp
}

// await returns once a scan of the tool meets the demand, or has run for too long.
func (all *scans) await(id string, d demand, search func() error) error {
	for asked := time.Now(); ; {
		sc := all.joinOrStart(id, d, search)
		select {
		case <-sc.done:
		case <-time.After(time.Until(sc.began.Add(d.patience))):
		}
		select {
		case <-sc.done:
		default:
			return nil
		}
		if d.metBy(sc) || !sc.began.Before(asked) {
			return sc.err
		}
	}
}

func (all *scans) joinOrStart(id string, d demand, search func() error) *scan {
	all.mu.Lock()
	defer all.mu.Unlock()
	if last := all.finished[id]; d.metBy(last) && last.err == nil {
		return last
	}
	if all.running == nil {
		all.running = map[string]*scan{}
		all.finished = map[string]*scan{}
	}
	if all.running[id] == nil {
		all.running[id] = &scan{began: time.Now(), done: make(chan struct{}), stamp: d.stamp}
		go all.run(id, all.running[id], search)
	}
	return all.running[id]
}

func (all *scans) run(id string, sc *scan, search func() error) {
	sc.err = search()
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.running, id)
	all.finished[id] = sc
	close(sc.done)
}

// scanTools brings the roster up to date: to this moment for the tools that are named.
func (s *server) scanTools(v snapshot, recordFolders map[string]map[string]string, afresh []string) (err error) {
	now := time.Now()
	for _, t := range tools.All {
		id := t.Info().ID
		connected := slices.Contains(v.connected, id)
		_, finds := t.(tool.Finder)
		if searches := finds && connected; !searches && !v.hasRunning(id) {
			continue
		}
		d := demand{since: now.Add(-maxScanAge), patience: scanPatience}
		folders, keepsRecords := recordFolders[id]
		if finds && connected && !keepsRecords {
			d.patience = briefScanPatience
		}
		if connected {
			d.stamp = stampOf(folders, now)
		}
		if slices.Contains(afresh, id) {
			d.since = now
			d.patience = scanPatience
		}
		err = cmp.Or(err, s.scans.await(id, d, func() error { return s.search(v, t, folders) }))
	}
	return err
}

func (c *census) hasRunning(kind string) bool {
	return len(c.hidden[kind]) > 0 || c.members.find(func(m *member) bool { return m.live && m.Kind == kind }) != nil
}

// stampOf changes when a file comes to one of the folders or goes. A folder that changed a
// moment ago may change again with the same time, so its stamp matches no other.
func stampOf(folders map[string]string, now time.Time) string {
	stamp := []string{"connected"}
	for _, folder := range slices.Sorted(maps.Values(folders)) {
		var changed time.Time
		if info, err := os.Stat(folder); err == nil {
			changed = info.ModTime()
		}
		if now.Sub(changed).Abs() < clockStep {
			changed = now
		}
		stamp = append(stamp, fmt.Sprint(folder, changed.UnixNano()))
	}
	return strings.Join(stamp, "\n")
}

// search asks a tool for its sessions, holding no lock while it does.
func (s *server) search(v snapshot, t tool.Tool, recordFolders map[string]string) error {
	id := t.Info().ID
	connected := slices.Contains(v.connected, id)
	finder, finds := t.(tool.Finder)
	if !finds || !connected { // a plugin's sessions last as long as its process
		return s.roster.refresh(id, nil, func(*member) bool { return connected })
	}
	return s.roster.refresh(id, finder.Sessions(v.env(id)), func(m *member) bool { return recordFolders[m.Login] != "" })
}

// followSessions makes s.changes fire when a session starts, ends or changes, until stop is called.
func (s *server) followSessions() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for pause(ctx, untilNext(tick)) {
			_, _ = s.look() // the follower meets the same error at its own next look
		}
	}()
	return stop
}

// untilNext returns the time to the clock's next multiple of an interval. Timers that end
// together wake the process once.
func untilNext(interval time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(interval).Add(interval).Sub(now)
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
