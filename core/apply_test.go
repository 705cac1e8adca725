package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// busyWorld has three logins (a plain file, a link, and a folder yet to be made), Codex, Pi and
// OpenCode, with a stranger's file at the name of its plugin. relay's own folder needs a parent made for it.
func busyWorld(t testkit.Cleaner) *world {
	w := newWorld(t)
	w.makeBusy()
	return w
}

func (w *world) makeBusy() {
	w.write(settingsFile, "{\r\n\t\"model\": \"opus\"\r\n}")
	w.write("dotfiles/work.json", `{"permissions":{"allow":[ ]}}`)
	w.write(".claude-work/.claude.json", "{}")
	testkit.Must(w.t, os.Symlink("../dotfiles/work.json", w.path(".claude-work/settings.json")))
	w.setenv("CLAUDE_CONFIG_DIR", w.path("new/login"))
	w.setenv("AGENT_RELAY_HOME", w.path(".local/relay"))
	w.write(".config/opencode/plugins/agent-relay.js", "// a stranger's")
	w.write(".codex/config.toml", "")
	w.write(".pi/agent/models.json", "{}")
}

// addOtherTools adds those that a busy world lacks. They have a world to themselves, as the
// time that TestEveryFault takes grows with the square of a run's length.
func (w *world) addOtherTools() {
	w.write(".copilot/config.json", "{}")
	w.write(".gemini/settings.json", `{"theme":"dark"}`)
	w.write(".qwen/settings.json", "{\n\t\"permissions\": {\"allow\": [ ]}\n}")
	w.write(".config/kilo/kilo.json", "{}")
	w.write(".omp/agent/config.yml", "")
}

// settingsByTool are the person's files in either world.
var settingsByTool = [][]string{
	{settingsFile, "dotfiles/work.json", "new/login/settings.json"},
	{".gemini/settings.json"},
	{".qwen/settings.json"},
}

type scenario struct {
	name    string
	furnish func(*world)
	prepare func(*world)
	job     job
}

func scenarios() []scenario {
	busy, others := (*world).makeBusy, (*world).addOtherTools
	installed := func(w *world) { w.run(install) }
	return []scenario{
		{"setup", busy, func(*world) {}, install},
		{"moved probe", busy, func(w *world) { w.run(install); w.setenv("AGENT_RELAY_INSTALL_DIR", w.path("opt/relay")) }, install},
		{"disable claude", busy, installed, disable("claude")},
		{"disable opencode", busy, installed, disable("opencode")},
		{"uninstall", busy, installed, uninstall},
		{"setup of the other tools", others, func(*world) {}, install},
		{"uninstall of the other tools", others, installed, uninstall},
		{"setup with a link", func(w *world) { w.write(settingsFile, "{}") }, func(*world) {}, installWithLink},
	}
}

// installWithLink is the setup that `relay link` runs on the far machine.
func installWithLink(w *world) (*Plan, error) {
	terms := link.Terms{Name: "laptop", Accept: api.AcceptHold}
	_, far, err := link.NewPair(host.FolderOf(w.host), terms, terms)
	if err != nil {
		return nil, err
	}
	return w.survey().SetupWithLink(far)
}

func (w *world) applyWith(j job, fault func(op, path string) error) (*Plan, error) {
	p := w.plan(j)
	p.Fault = fault
	return p.Apply(context.Background(), nil)
}

// TestEveryFault fails each file operation of each kind of run in turn, and stops dead at each, as a kill
// would. Whatever that leaves, an uninstall must clear it, and so must a setup and then an uninstall.
func TestEveryFault(t *testing.T) {
	t.Parallel()
	causes := []error{syscall.ENOSPC, syscall.EACCES, syscall.EIO} // on a disk that has room, they change only the words of the error
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w, operations := newWorld(t), 0
			s.furnish(w)
			found := w.snapshot()
			s.prepare(w)
			prepared := testkit.Save(t, w.home)
			_, err := w.applyWith(s.job, func(string, string) error { operations++; return nil })
			testkit.Must(t, err)
			after := w.snapshot()
			prepared.Restore(t, after)
			t.Logf("%d file operations", operations)

			plan := w.plan(s.job)
			recovered := map[string]bool{} // most faults leave a home that an earlier one has left too
			for _, stopsDead := range []bool{false, true} {
				for at := range operations {
					w.t = labelled{t, fmt.Sprint("operation ", at, ", stopping dead: ", stopsDead)}
					if plan.Check() != nil { // a restored probe is a new file
						plan = w.plan(s.job)
					}
					w.applyFailing(plan, at, causes[at%len(causes)], stopsDead)
					left := w.snapshot()
					for _, settings := range settingsByTool {
						w.checkWhole(settings, prepared.Tree, left, after, !stopsDead)
					}
					if key := left.Key(); !recovered[key] {
						recovered[key] = true
						damaged := testkit.Save(w.t, w.home)
						w.recoverTo(found, false)
						damaged.Restore(w.t, w.snapshot())
						w.recoverTo(found, true)
						left = w.snapshot()
					}
					prepared.Restore(w.t, left)
				}
			}
		})
	}
}

// checkWhole requires each of a tool's settings files to be as before the run or as after it and, when the
// run could roll back, all of them the same way.
func (w *world) checkWhole(settings []string, before, now, after testkit.Tree, together bool) {
	sides := map[bool]bool{}
	for _, name := range settings {
		if now[name] != before[name] && now[name] != after[name] {
			w.t.Fatalf("%s is neither the old nor the new file: %s", name, now[name])
		}
		if before[name] != after[name] {
			sides[now[name] == before[name]] = true
		}
	}
	if together && len(sides) > 1 {
		w.t.Fatalf("only some logins were rolled back")
	}
}

func (w *world) recoverTo(found testkit.Tree, setUpFirst bool) {
	if setUpFirst {
		w.run(install)
		if status := w.status(); !status.Healthy {
			w.t.Fatalf("after setting up again: %+v", status)
		}
		for name := range maps.Keys(w.snapshot()) {
			if strings.HasSuffix(name, ".relay-tmp") || strings.HasSuffix(name, ".made-by-relay") {
				w.t.Fatalf("%s is left", name)
			}
		}
	}
	w.run(uninstall)
	now := w.snapshot()
	delete(now, ".config/opencode/plugins/agent-relay.js.off") // stays beside a plugin from before setup
	found.Equal(w.t, now)
}

// applyFailing fails one file operation of a plan, and with stays all that follow it.
func (w *world) applyFailing(p *Plan, at int, failure error, stays bool) {
	count := 0
	p.Fault = func(string, string) error {
		count++
		if count == at+1 || stays && count > at {
			return failure
		}
		return nil
	}
	result, err := p.Apply(context.Background(), nil)
	if err == nil && !slices.ContainsFunc(result.Reports, func(r tool.Report) bool { return r.Outcome == tool.Failed }) {
		w.t.Fatalf("the failure was not reported")
	}
}

// labelled says which case of a loop failed.
type labelled struct {
	*testing.T
	label string
}

func (l labelled) Fatalf(format string, args ...any) {
	l.Helper()
	l.T.Fatalf(l.label+": "+format, args...)
}

func TestOneToolFailsAndTheOtherStands(t *testing.T) {
	w := busyWorld(t)
	found := w.snapshot()
	result, err := w.applyWith(install, func(op, path string) error {
		if op == "rename" && path == w.path("dotfiles/work.json") {
			return syscall.ENOSPC
		}
		return nil
	})
	testkit.Must(t, err)
	for _, report := range result.Reports {
		if failed := report.Outcome == tool.Failed; failed != (report.Tool == "claude") {
			t.Errorf("%s: %s", report.Path, report.Outcome)
		}
	}
	wantContains(t, result.Reports[0].Error.Error(), "work.json: no space left")
	wantContains(t, w.read(".config/opencode/plugins/agent-relay.js"), "agent-relay-probe")
	now := w.snapshot()
	maps.DeleteFunc(now, func(name, _ string) bool {
		return strings.HasPrefix(name, ".local") || strings.Contains(name, "agent-relay.js") || strings.Contains(name, "agent-relay-window") ||
			strings.HasPrefix(name, ".codex/rules") || strings.HasPrefix(name, ".codex/skills") || name == ".pi/agent/extensions"
	})
	delete(found, ".config/opencode/plugins/agent-relay.js")
	found.Equal(t, now)
}

func TestNothingIsEditedWithoutTheRecord(t *testing.T) {
	w := busyWorld(t)
	found := w.snapshot()
	_, err := w.applyWith(install, func(op, path string) error {
		if !strings.Contains(path, ".local") && op != "sync" {
			t.Errorf("%s %s came before the record", op, path)
		}
		if strings.HasSuffix(path, "claude-permission-rules.json") {
			return syscall.ENOSPC
		}
		return nil
	})
	if !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
	found.Check(t, w.home)
}

func TestCancelAtEveryStepEndsClean(t *testing.T) {
	for at := 1; ; at++ {
		w := busyWorld(t)
		found := w.snapshot()
		ctx, cancel := context.WithCancel(t.Context())
		_, err := w.plan(install).Apply(ctx, func(p Progress) {
			if p.Done == at {
				cancel()
			}
		})
		cancel()
		if err == nil { // too late to cancel
			if at < 10 || !w.status().Healthy {
				t.Errorf("step %d ended the run: %+v", at, w.status())
			}
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		found.Check(t, w.home)
	}
}

func TestAnotherProgramsWriteSurvives(t *testing.T) {
	const theirs = `{"model": "theirs"}`
	for _, moment := range []string{"after the preview", "create", "sync", "compare"} {
		t.Run(moment, func(t *testing.T) {
			w := busyWorld(t)
			p := w.plan(install)
			w.write(settingsFile, theirs)
			want := w.snapshot()
			if moment != "after the preview" {
				w.write(settingsFile, "{\r\n\t\"model\": \"opus\"\r\n}")
			}
			p.Fault = func(op, path string) error {
				if op == moment && path == w.path(settingsFile) {
					w.write(settingsFile, theirs)
				}
				return nil
			}
			_, err := p.Apply(t.Context(), nil)
			if !errors.Is(err, txn.ErrChanged) {
				t.Fatalf("got %v", err)
			}
			want.Check(t, w.home)
			w.run(install)
			w.run(uninstall)
			want.Check(t, w.home)
		})
	}
}
