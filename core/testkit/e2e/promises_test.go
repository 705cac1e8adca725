//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

const firstRelease = "7ef03fe"

func forEachRelease(t *testing.T, test func(t *testing.T, release string)) {
	for _, release := range strings.Fields(testkit.Read(t, "../../../.ci/releases")) {
		t.Run(release, func(t *testing.T) { test(t, release) })
	}
}

// runRelease is relay for a binary that .ci/install-release builds.
func (m *machine) runRelease(release string, args ...string) outcome {
	m.t.Helper()
	program, err := filepath.Abs("../../../.tools/release-" + release + "/relay")
	must(m.t, err)
	cmd := m.command(args...)
	cmd.Path = program
	return m.finish(cmd)
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S+)?  `)
)

// Each flag is tried and not looked for in the help, since a hidden one still keeps the promise.
func TestReleasedCommandsAndFlagsAreStillTaken(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release string) {
		m := newMachine(t, "home")
		tried := 0
		for commands := [][]string{{}}; len(commands) > 0; commands = commands[1:] {
			command := commands[0]
			help := m.runRelease(release, append(slices.Clone(command), "--help")...).stdout
			for _, found := range helpCommand.FindAllStringSubmatch(help, -1) {
				commands = append(commands, append(slices.Clone(command), found[1]))
			}
			args := slices.Clone(command)
			for _, found := range helpFlag.FindAllStringSubmatch(help, -1) {
				for _, flag := range strings.Fields(found[1] + " " + found[2]) {
					if found[3] != "" {
						flag += "=0" // a valid number, duration and text
					}
					args = append(args, flag)
					tried++
				}
			}
			args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-v" || arg == "--version" })
			usage := "\n  " + strings.Join(append([]string{"relay"}, command...), " ")
			if got := m.relay(args...); got.exit != 0 || !strings.Contains(got.stdout, "Usage:"+usage) {
				t.Errorf("relay %q: %v", args, got)
			}
		}
		if version := m.mustRelay("--version"); !strings.HasPrefix(version, "relay ") || m.mustRelay("-v") != version {
			t.Errorf("the version is %q", version)
		}
		if tried < 50 {
			t.Errorf("only %d flags were found in the help", tried)
		}
	})
}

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
