package tooltest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// Home is a throwaway home folder. A short script stands in for the program, to keep tests quick.
type Home struct {
	*testing.T
	Host host.Host
	Dir  string
}

// NewHome returns an empty home.
func NewHome(t *testing.T) *Home {
	root := testkit.MemoryTempDir(t)
	h := &Home{T: t, Dir: filepath.Join(root, "home")}
	h.Host = host.Host{
		Env: []string{"HOME=" + h.Dir, "USER=tester"}, OS: runtime.GOOS, UID: os.Geteuid(), WorkDir: root,
		Executable: filepath.Join(root, "relay"), ManagedDir: filepath.Join(root, "managed"),
	}
	testkit.Must(t, os.Mkdir(h.Dir, 0o755))
	testkit.Write(t, h.Host.Executable, "#!/bin/sh\n# "+core.ProbeSignature+"\n")
	return h
}

// at returns the same user with another home folder.
func (h *Home) at(dir string) *Home { return &Home{T: h.T, Host: host.WithHome(h.Host, dir), Dir: dir} }

// Write puts a file under the home.
func (h *Home) Write(name, content string) { testkit.Write(h, filepath.Join(h.Dir, name), content) }

func (h *Home) snapshot() testkit.Tree { return testkit.Snapshot(h, h.Dir) }

func (h *Home) plan(job core.Job) *core.Plan {
	h.Helper()
	planned, err := job.Plan(h.Host)
	testkit.Must(h, err)
	return planned
}

// Run does a job that must succeed, and checks that it did what it previewed and nothing else.
func (h *Home) Run(job core.Job) *core.Plan {
	h.Helper()
	preview, before := h.plan(job), h.snapshot()
	result, err := preview.Apply(h.Context(), nil)
	testkit.Must(h, err)
	if !result.OK() {
		reports, _ := json.Marshal(result.Reports)
		h.Fatalf("the run failed: %s", reports)
	}
	after := h.snapshot()
	for _, change := range preview.Changes {
		name := strings.TrimPrefix(change.Path, h.Dir+"/")
		h.checkChange(change, before[name], after[name])
		for _, name := range []string{name, strings.TrimPrefix(change.From, h.Dir+"/")} {
			delete(before, name)
			delete(after, name)
		}
	}
	before.Equal(h, after)
	return result
}

func (h *Home) checkChange(change core.Change, before, after string) {
	h.Helper()
	gone := change.Action == core.Delete || change.Action == core.RemoveFolder
	if before == after || gone != (after == "") {
		h.Fatalf("the preview said %s %s; it was %q and is %q", change.Action, change.Path, before, after)
	}
	if change.Tool == "" || change.Action != core.Create && change.Action != core.Edit {
		return
	}
	diff := change.Diff()
	if change.Action == core.Edit && diff == "" {
		h.Fatalf("the edit of %s has no diff", change.Path)
	}
	content := testkit.Read(h, change.Path)
	for line := range strings.Lines(diff) {
		added, isAdded := strings.CutPrefix(line, "+")
		if isAdded && strings.Contains(added, "agent-relay-probe") && !strings.Contains(content, strings.TrimSpace(added)) {
			h.Fatalf("%s lacks the previewed line %q", change.Path, added)
		}
	}
}
