package roster

import (
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	// A scan serves every request for a little less than a Tick.
	maxScanAge = 750 * time.Millisecond

	// A request goes on with what was known before once a scan has run for this long. A finder
	// that has to ask another program gets less time, unless the request needs its answer.
	scanTimeout      = 2 * time.Second
	briefScanTimeout = 100 * time.Millisecond

	// clockStep is the coarsest resolution of a folder's modification time that is allowed for.
	clockStep = 20 * time.Millisecond
)

// scanTools brings the roster up to date. The tools named in afresh are scanned anew; for the others
// a recent scan will do.
func (r *Roster) scanTools(v View, afresh []string) error {
	now := time.Now()
	for _, t := range v.tools {
		id := t.Info().ID
		_, isFinder := t.(tool.Finder)
		searches := isFinder && v.IsConnected(id)
		if !searches && !v.hasRunning(id) {
			continue
		}
		need := freshness{since: now.Add(-maxScanAge), timeout: scanTimeout}
		folders, keepsSessionFiles := v.setup.sessionFolders[id]
		if searches && !keepsSessionFiles {
			need.timeout = briefScanTimeout
		}
		if v.IsConnected(id) {
			need.stamp = folderStamp(folders, now)
		}
		if slices.Contains(afresh, id) {
			need.since = now
			need.timeout = scanTimeout
		}
		if err := r.scanners[id].await(need, func() error { return r.scanTool(v, t) }); err != nil {
			return err
		}
	}
	return nil
}

// scannedSince reports whether a scan of a tool that began at a time, or later, has succeeded.
func (r *Roster) scannedSince(toolID string, since time.Time) bool {
	last := r.scanners[toolID].succeeded.Load()
	return last != nil && !last.began.Before(since)
}

func (t *table) hasRunning(kind string) bool {
	return len(t.hidden[kind]) > 0 || t.find(func(a *Agent) bool { return a.Live && a.Kind == kind }) != nil
}

// folderStamp returns a string that changes when a file is created in one of the folders, or deleted.
// A folder that changed a moment ago may change again with the same modification time, so it gets a
// stamp that matches no other.
func folderStamp(folders map[string]string, now time.Time) string {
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

// scanTool asks a tool for its sessions, holding no lock while it does.
func (r *Roster) scanTool(v View, t tool.Tool) error {
	id := t.Info().ID
	finder, isFinder := t.(tool.Finder)
	if !isFinder || !v.IsConnected(id) { // a reported session lasts as long as its process
		return r.applyScan(id, nil, func(*Agent) bool { return v.IsConnected(id) })
	}
	found, ok := r.askFinder(finder, v.setup.env(id))
	if !ok { // its sessions stay as they were last seen, for as long as their processes run
		return r.applyScan(id, nil, func(*Agent) bool { return true })
	}
	return r.applyScan(id, found, func(a *Agent) bool { return v.setup.sessionFolders[id][a.Login] != "" })
}

// askFinder reports false if the finder panicked, or hung until its list was out of date.
func (r *Roster) askFinder(finder tool.Finder, env tool.Env) (found []tool.Session, ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			r.config.Log.Error("searching for sessions", "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	began := time.Now()
	found = finder.Sessions(env)
	return found, time.Since(began) < hungAfter
}
