//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// everyDay is one user's way from setup to uninstall, with mistakes. The first release lacks the
// commands that begin with a plus.
var everyDay = []string{
	"status", "message inbox check", "init --dry-run", "init --yes --tools nothing", "init --nonsense", "nonsense",
	"init --yes", "init --yes", "status", "agents",
	"message inbox check --as bob", "message dm send bob hello --file notes.txt", "message dm send nobody hello",
	"message dm send bob hello --wait --timeout 1ms",
	"message inbox check --as bob", "message dm send",
	"+send bob hello", "+send bob,nobody hello", "+send #general @bob", "+log", "+log bob", "+log nobody", "+rename nobody rob",
	"disable opencode --dry-run", "disable opencode --yes", "status", "disable nothing --yes",
	"uninstall --dry-run", "uninstall --yes", "uninstall --yes",
}

func TestReleasedJSONFieldsAndExitCodesAreKept(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		then, now := homeWithTools(t), homeWithTools(t)
		for _, step := range everyDay {
			command, isLater := strings.CutPrefix(step, "+")
			if isLater && release == firstRelease {
				continue
			}
			args := append(strings.Fields(command), "--json")
			want, got := then.runRelease(release, args...), now.relay(args...)
			if got.exit != want.exit {
				t.Errorf("%s: the release gives %v\nand this gives %v", command, want, got)
			}
			fields := fieldsIn(got.stdout)
			for field := range fieldsIn(want.stdout) {
				if !fields[field] {
					t.Errorf("%s no longer prints %s", command, field)
				}
			}
		}
	})
}

// fieldsIn returns the path and type of each value in some JSON documents, as ".found[].tool string".
func fieldsIn(output string) map[string]bool {
	fields := map[string]bool{}
	var add func(path string, value any)
	add = func(path string, value any) {
		if value != nil {
			fields[fmt.Sprintf("%s %T", path, value)] = true
		}
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				add(path+"."+key, inner)
			}
		case []any:
			for _, inner := range value {
				add(path+"[]", inner)
			}
		}
	}
	for decoder := json.NewDecoder(strings.NewReader(output)); ; {
		var document any
		if decoder.Decode(&document) != nil {
			return fields
		}
		add("", document)
	}
}
