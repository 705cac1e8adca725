package core

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestSetupOnlyInsertsAndUninstallRestores(t *testing.T) {
	t.Parallel()
	testkit.Property(t, func(t *rapid.T) {
		w := newWorld(t)
		original := testkit.Settings().Draw(t, "settings")
		w.write(settingsFile, original)
		found := w.snapshot()

		preview := w.run(install)
		installed := w.read(settingsFile)
		if !testkit.OnlyInserts(original, installed) {
			t.Fatalf("setup did more than insert:\n%s", installed)
		}
		if strings.Contains(original, "\r\n") && !strings.Contains(strings.ReplaceAll(original, "\r\n", ""), "\n") &&
			strings.Contains(strings.ReplaceAll(installed, "\r\n", ""), "\n") {
			t.Fatalf("the line ends are mixed:\n%q", installed)
		}
		for _, rule := range preview.Grant.Rules {
			if !slices.ContainsFunc(gjson.Get(installed, "permissions.allow").Array(), func(r gjson.Result) bool { return r.Str == rule.Text }) {
				t.Fatalf("%s is missing:\n%s", rule.Text, installed)
			}
		}
		if shown, _ := json.Marshal(preview); strings.Contains(string(shown), "s3cret") {
			t.Fatalf("the preview shows a token")
		}
		if again := w.plan(install); len(again.steps)+len(again.cleanup) > 0 {
			t.Fatalf("a second run would write: %+v", again.Changes)
		}

		switch rapid.SampledFrom([]string{"nothing", "reformat", "edit"}).Draw(t, "since") {
		case "reformat":
			w.write(settingsFile, testkit.Reformat(t, installed, nil))
		case "edit": // no original can help here: removal must be the exact inverse
			if !strings.Contains(original, "opus") || strings.Contains(original, "Zoë") {
				break
			}
			w.write(settingsFile, strings.Replace(installed, "opus", "mine", 1))
			w.run(uninstall)
			if got := w.read(settingsFile); got != strings.Replace(original, "opus", "mine", 1) {
				t.Fatalf("after an edit, uninstall left:\n%s", got)
			}
			return
		}
		w.run(uninstall)
		found.Check(t, w.home)
	})
}

// TestRandomLives plays random sequences of runs and edits against a model: the same settings
// with the person's edits alone.
func TestRandomLives(t *testing.T) {
	t.Parallel()
	testkit.Property(t, func(t *rapid.T) {
		w := newWorld(t)
		theirs := testkit.Settings().Draw(t, "settings")
		w.write(settingsFile, theirs)
		w.write(".config/opencode/opencode.json", "{}")
		found, touched, serial := w.snapshot(), false, 0

		rewrite := func(change func(map[string]any)) {
			touched = true
			theirs = testkit.Reformat(t, theirs, change)
			w.write(settingsFile, testkit.Reformat(t, w.read(settingsFile), change))
		}
		appendTo := func(parent, key string, value any) {
			rewrite(func(all map[string]any) {
				object, _ := all[parent].(map[string]any)
				if object == nil {
					object = map[string]any{}
				}
				list, _ := object[key].([]any)
				object[key], all[parent] = append(list, value), object
			})
		}
		wantOnlyTheirs := func() {
			if got := w.read(settingsFile); !edit.Equal(withoutEmpty(t, got), withoutEmpty(t, theirs)) {
				t.Fatalf("the file holds:\n%s\nand the person's settings are:\n%s", got, theirs)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"set up": func(t *rapid.T) {
				socket := rapid.SampledFrom([]string{"", w.path("a/s"), w.path("it's b/s")}).Draw(t, "socket")
				w.run(setup(tool.Request{Tools: tools.IDs(), Socket: socket, Options: map[string]bool{"direct-delivery": rapid.Bool().Draw(t, "direct")}}))
				if n := strings.Count(w.read(settingsFile), "agent-relay-probe"); n != 9 { // five rules, the session hook, the FYI hook, and twice in the reply hook
					t.Fatalf("%d entries of ours:\n%s", n, w.read(settingsFile))
				}
			},
			"repair":           func(*rapid.T) { w.run(install) },
			"move the probe":   func(*rapid.T) { serial++; w.setenv("AGENT_RELAY_INSTALL_DIR", w.path(fmt.Sprint("bin", serial%2))) },
			"disable opencode": func(*rapid.T) { w.run(disable("opencode")) },
			"disable claude":   func(*rapid.T) { w.run(disable("claude")); wantOnlyTheirs() },
			"uninstall":        func(*rapid.T) { w.run(uninstall); wantOnlyTheirs() },
			"add a rule":       func(*rapid.T) { serial++; appendTo("permissions", "allow", fmt.Sprintf("Bash(make %d)", serial)) },
			"add a hook": func(*rapid.T) {
				appendTo("hooks", "SessionStart", map[string]any{"hooks": []any{map[string]any{"type": "command", "command": "date"}}})
			},
			"hold messages":  func(*rapid.T) { rewrite(func(all map[string]any) { all["crossSessionInbound"] = "hold" }) },
			"drop all hooks": func(*rapid.T) { rewrite(func(all map[string]any) { delete(all, "hooks") }) },
			"Claude rewrites": func(*rapid.T) {
				touched = touched || !strings.Contains(w.read(settingsFile), "agent-relay-probe")
				w.write(settingsFile, testkit.Reformat(t, w.read(settingsFile), nil))
			},
		})

		w.run(uninstall)
		wantOnlyTheirs()
		if touched {
			testkit.Must(t, os.RemoveAll(w.path(settingsFile+".relay-desktop-backup")))
			found[settingsFile] = w.snapshot()[settingsFile]
		}
		found.Check(t, w.home)
	})
}

// withoutEmpty drops the empty containers that a rewrite and an uninstall may each keep or not.
func withoutEmpty(t testkit.T, text string) []byte {
	return []byte(testkit.Reformat(t, text, func(all map[string]any) {
		for parent, key := range map[string]string{"permissions": "allow", "hooks": "SessionStart"} {
			object, _ := all[parent].(map[string]any)
			if list, _ := object[key].([]any); len(list) == 0 {
				delete(object, key)
			}
			if len(object) == 0 {
				delete(all, parent)
			}
		}
	}))
}
