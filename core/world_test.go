package core

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// world is a throwaway home folder. A few bytes stand in for the program, to keep tests quick.
type world struct {
	t    testkit.T
	root string
	home string
	host host.Host
}

func newWorld(t testkit.Cleaner) *world {
	root := testkit.MemoryTempDir(t)
	w := &world{t: t, root: root, home: filepath.Join(root, "home")}
	w.host = host.Host{
		Env: []string{"HOME=" + w.home}, OS: "linux", UID: os.Geteuid(), WorkDir: root,
		Executable: filepath.Join(root, "relay"), ManagedDir: filepath.Join(root, "managed"),
	}
	testkit.Must(t, os.Mkdir(w.home, 0o755))
	testkit.Write(t, w.host.Executable, "#!/bin/sh\n# "+ProbeSignature+"\n")
	return w
}

const settingsFile = ".claude/settings.json"

func (w *world) path(name string) string    { return filepath.Join(w.home, name) }
func (w *world) write(name, content string) { testkit.Write(w.t, w.path(name), content) }
func (w *world) read(name string) string    { return testkit.Read(w.t, w.path(name)) }
func (w *world) snapshot() testkit.Tree     { return testkit.Snapshot(w.t, w.home) }
func (w *world) setenv(name, value string)  { w.host.Env = append(w.host.Env, name+"="+value) }

// A job plans from a fresh look at the world.
type job func(*world) (*Plan, error)

func setup(request tool.Request) job {
	return func(w *world) (*Plan, error) {
		survey, err := Detect(w.host, request)
		if err != nil {
			return nil, err
		}
		choices, err := survey.Choices()
		if err != nil {
			return nil, err
		}
		return survey.Setup(choices)
	}
}

var (
	install   = setup(tool.Request{})
	uninstall = func(w *world) (*Plan, error) {
		survey := w.survey()
		if survey.Damage() != nil || len(survey.Lookalikes()) > 0 {
			w.t.Fatalf("the records do not suffice: %v %v", survey.Damage(), survey.Lookalikes())
		}
		return survey.Uninstall(Removal{})
	}
)

func disable(name string) job {
	return func(w *world) (*Plan, error) { return w.survey().Disable(name) }
}

func (w *world) survey() *Survey {
	w.t.Helper()
	survey, err := Detect(w.host, tool.Request{})
	testkit.Must(w.t, err)
	return survey
}

func (w *world) plan(j job) *Plan {
	w.t.Helper()
	p, err := j(w)
	testkit.Must(w.t, err)
	return p
}

// run does a job that must succeed, and checks that it wrote what it previewed and nothing else.
func (w *world) run(j job) *Plan {
	w.t.Helper()
	p, before := w.plan(j), w.snapshot()
	result, err := p.Apply(context.Background(), nil)
	testkit.Must(w.t, err)
	if !result.OK() {
		w.t.Fatalf("the run failed: %+v", result.Reports)
	}
	after := w.snapshot()
	for _, change := range p.Changes {
		for _, path := range []string{change.Path, change.From} {
			name := strings.TrimPrefix(path, w.home+"/")
			delete(before, name)
			delete(after, name)
		}
		if wrote := change.Action == Create || change.Action == Edit; wrote && !disk.Holds(change.Path, change.after) {
			w.t.Fatalf("%s does not hold what was previewed", change.Path)
		}
	}
	before.Equal(w.t, after)
	return result
}

func (w *world) status() Status {
	w.t.Helper()
	status, err := w.survey().Status()
	testkit.Must(w.t, err)
	return status
}

func wantContains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text)
	}
}
