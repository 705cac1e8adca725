package jsonfile

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/testkit"
)

var testSlots = []Slot{
	{Kind: Hook, Path: "hooks.SessionStart", Want: []string{"our-hook"}},
	{Kind: Rule, Path: "permissions.allow", Want: []string{"Bash(one)", "Bash(two)"}},
	{Kind: Setting, Path: "flags.ours", Want: []string{"true"}},
}

func mustReconcile(t testkit.T, text, original string, ours []Entry, slots []Slot) revision {
	t.Helper()
	result, err := reconcile(edit.ReadJSONText(text), edit.ReadJSONText(original), ours, slots)
	testkit.Must(t, err)
	return result
}

func TestAnEditOnlyInsertsAndItsRemovalIsExact(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		original := testkit.Settings().Draw(t, "settings")
		added := mustReconcile(t, original, original, nil, testSlots)
		text := added.edited.Source
		if !testkit.OnlyInserts(original, text) || len(lines(added.ours)) != 4 {
			t.Fatalf("with %v as ours:\n%s", added.ours, text)
		}
		if again := mustReconcile(t, text, original, added.ours, testSlots); again.edited.Source != text {
			t.Fatalf("a second edit gives:\n%s", again.edited.Source)
		}
		if removed := mustReconcile(t, text, original, added.ours, nil); removed.edited.Source != original {
			t.Fatalf("the removal leaves:\n%s", removed.edited.Source)
		}
	})
}

func TestWhatThePersonHadStaysTheirs(t *testing.T) {
	const original = `{"permissions": {"allow": ["Bash(one)"]}, "flags": {"ours": false}}`
	added := mustReconcile(t, original, original, nil, testSlots)
	if got := lines(added.ours); !slices.Equal(got, []string{"our-hook", "Bash(two)"}) {
		t.Errorf("ours are %q", got)
	}
	if got := mustReconcile(t, added.edited.Source, original, added.ours, nil).edited.Source; got != original {
		t.Errorf("the removal leaves %s", got)
	}
}

func TestWhatThePersonAddsBesideOurEntriesStays(t *testing.T) {
	added := mustReconcile(t, `{"a":1}`, "", nil, testSlots)
	edited := strings.NewReplacer(`"timeout":10}`, `"timeout":10},{"command":"theirs"}`, `"Bash(two)"`, `"Bash(two)","Bash(two)"`).Replace(added.edited.Source)
	const want = `{"a":1,"hooks":{"SessionStart":[{"hooks":[{"command":"theirs"}]}]},"permissions":{"allow":["Bash(two)"]}}`
	if got := mustReconcile(t, edited, "", added.ours, nil).edited.Source; got != want {
		t.Errorf("the removal leaves %s", got)
	}
}
