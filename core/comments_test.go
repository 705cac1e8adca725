package core

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestCommentsSurviveSetupAndUninstall(t *testing.T) {
	t.Parallel()
	testkit.Property(t, func(t *rapid.T) {
		w := newWorld(t)
		toolID := rapid.SampledFrom([]string{"qwen", "copilot"}).Draw(t, "tool")
		file, connect := "."+toolID+"/settings.json", setup(tool.Request{Tools: []string{toolID}})
		original := testkit.Settings().Draw(t, "settings")
		if toolID == "copilot" {
			original = testkit.WithTrailingCommas(t, original)
		}
		original, _ = testkit.Commented(t, original, "early")
		w.write(file, original)
		found := w.snapshot()
		wantNoSecret := func(preview *Plan) {
			shown, _ := json.Marshal(preview)
			if strings.Contains(string(shown), "s3cret") || slices.ContainsFunc(preview.Changes, func(c Change) bool { return strings.Contains(c.RevealedDiff(), "s3cret") }) {
				t.Fatalf("the preview shows a token")
			}
		}

		wantNoSecret(w.run(connect))
		installed := w.read(file)
		if installed == original || !testkit.OnlyInserts(original, installed) {
			t.Fatalf("setup did not just insert:\n%s", installed)
		}
		if again := w.plan(connect); !again.OK() || len(again.Changes) > 0 {
			t.Fatalf("a second run would write %+v, and reports %+v", again.Changes, again.Reports)
		}

		commented, added := installed, []string(nil)
		if rapid.Bool().Draw(t, "more comments") {
			commented, added = testkit.Commented(t, installed, "late")
		}
		w.write(file, commented)
		wantNoSecret(w.run(uninstall))
		if len(added) == 0 {
			found.Check(t, w.home)
			return
		}
		left := edit.ReadJSONText(w.read(file))
		if !slices.Equal(left.CommentTexts(), edit.ReadJSONText(commented).CommentTexts()) || !edit.Equal([]byte(left.Plain), []byte(edit.ReadJSONText(original).Plain)) {
			t.Fatalf("from\n%s\nuninstall left\n%s", commented, left.Source)
		}
		if toolID == "qwen" && len(left.TrailingCommas) > 0 {
			t.Fatalf("Qwen Code could not read\n%s", left.Source)
		}
	})
}

func TestAFileThatSetupMadeStaysForItsComment(t *testing.T) {
	w := newWorld(t)
	w.write(".copilot/config.json", "{}")
	w.run(setup(tool.Request{Tools: []string{"copilot"}}))
	w.write(".copilot/settings.json", strings.Replace(w.read(".copilot/settings.json"), "true", "true // mine", 1))
	w.run(uninstall)
	if got := w.read(".copilot/settings.json"); got != "{\n  // mine\n}\n" {
		t.Errorf("got %q", got)
	}
}

func TestEachToolIsHeldToItsOwnDialect(t *testing.T) {
	for _, c := range []struct{ tool, text, want string }{
		{"claude", "{} // c", "a comment"},
		{"claude", `{"a": 1,}`, "a trailing comma"},
		{"qwen", `{"a": 1,}`, "a trailing comma"},
		{"qwen", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"copilot", "\xff\xfe{\x00}\x00", "UTF-16"},
	} {
		w := newWorld(t)
		file := "." + c.tool + "/settings.json"
		w.write(file, c.text)
		p := w.plan(setup(tool.Request{Tools: []string{c.tool}}))
		refused := slices.ContainsFunc(p.Reports, func(r tool.Report) bool { return r.Error != nil && strings.Contains(r.Error.Error(), c.want) })
		if !refused || slices.ContainsFunc(p.Changes, func(change Change) bool { return change.Path == w.path(file) }) {
			t.Errorf("%s, %q: %+v", c.tool, c.text, p.Reports)
		}
	}
}
