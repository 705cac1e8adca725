package core

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// unpack writes the files of a stored home into the world.
func (w *world) unpack(path string) {
	archive, err := txtar.ParseFile(path)
	testkit.Must(w.t, err)
	for _, file := range archive.Files {
		w.write(file.Name, strings.ReplaceAll(string(file.Data), "@HOME@", w.home))
	}
}

func TestFormat1StillOpens(t *testing.T) {
	found := newWorld(t)
	found.write(settingsFile, "{ \"model\": \"opus\" }\n")
	found.write(".claude-work/.claude.json", "{}\n")
	found.write(".config/opencode/plugins/agent-relay.js", "// theirs\n")
	found.write(".config/opencode/plugins/agent-relay.js.off", "off\n")

	for _, jobs := range [][]job{{uninstall}, {setup(tool.Request{Socket: "s"}), uninstall}} {
		w := newWorld(t)
		w.unpack("testdata/format-1.txtar")
		w.write(settingsFile, testkit.Reformat(t, w.read(settingsFile), nil)) // so that only the saved original can restore it
		if grant := w.status().Grant; len(grant.Tools) != 2 || grant.DirectDelivery || grant.Socket != w.path(".agent-relay-setup/run/relay.sock") {
			t.Errorf("the choices read as %+v", grant)
		}
		for _, j := range jobs {
			w.run(j)
		}
		found.snapshot().Check(t, w.home)
	}
}

// format2World returns the stored home in format 2, and that home as it was before setup.
func format2World(t *testing.T) (w *world, found testkit.Tree) {
	w = newWorld(t)
	w.write(settingsFile, "{ \"model\": \"opus\" }\n")
	w.write(".qwen/settings.json", "{ \"theme\": \"dark\" }\n")
	for _, folder := range []string{".codex", ".pi/agent", "pi-two", ".copilot", ".gemini", ".config/kilo", ".config/opencode", ".omp/agent"} {
		w.write(folder+"/theirs", "")
	}
	found = w.snapshot()
	w.unpack("testdata/format-2.txtar")
	return w, found
}

// A file whose digest the migration lost, or filed under the wrong name, would stay behind.
func TestFormat2StillOpens(t *testing.T) {
	for name, jobs := range map[string][]job{
		"uninstall":     {uninstall},
		"setup first":   {install, uninstall},
		"disable first": {disable("pi"), uninstall},
	} {
		t.Run(name, func(t *testing.T) {
			w, found := format2World(t)
			if grant := w.status().Grant; len(grant.Tools) != 9 {
				t.Errorf("the choices read as %+v", grant)
			}
			for _, j := range jobs {
				w.run(j)
			}
			found.Check(t, w.home)
		})
	}
}

func TestAnEditedFileOfFormat2Stays(t *testing.T) {
	const extension = "pi-two/extensions/agent-relay.js"
	w, _ := format2World(t)
	w.write(extension, "// mine\n")
	w.run(install)
	w.run(uninstall)
	if got := w.read(extension); got != "// mine\n" {
		t.Errorf("got %q", got)
	}
}

// The earlier release's probe would refuse the record that a disable saves.
func TestADisableThatUpgradesTheRecordUpdatesTheProbe(t *testing.T) {
	const probe = ".agent-relay-setup/bin/agent-relay-probe"
	w, _ := format2World(t)
	w.run(disable("pi"))
	wantContains(t, w.read(".agent-relay-setup/core-settings.json"), `"version": 3`)
	if got := w.read(probe); got != testkit.Read(t, w.host.Executable) {
		t.Errorf("the probe is still %q", got)
	}
	if again := w.plan(disable("kilo")); slices.ContainsFunc(again.Changes, func(c Change) bool { return c.Path == w.path(probe) }) {
		t.Errorf("a later disable writes the probe too")
	}
}
