//go:build e2e

package e2e

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/probe/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/verify/model"
)

// knownKey is a line of the table by which `relay status` finds mistyped keys.
type knownKey struct {
	path  []string
	takes []string
}

func knownKeys(t *testing.T) (keys []knownKey) {
	for line := range strings.Lines(testkit.Read(t, "../tools/claude/diagnose/keys.txt")) {
		if fields := strings.Fields(strings.Replace(line, " required", "", 1)); fields[0] != "#" {
			keys = append(keys, knownKey{strings.Split(fields[0], "."), fields[1:]})
		}
	}
	return keys
}

// put sets a value under a container, and returns the container. A * is the only item of a
// list of hooks, or else the member "a".
func put(container any, path []string, value any, inHooks bool) any {
	switch {
	case len(path) == 0:
		return value
	case path[0] == "*" && inHooks:
		list, _ := container.([]any)
		return []any{put(append(list, nil)[0], path[1:], value, true)}
	}
	object, ok := container.(jsonObject)
	if !ok {
		object = jsonObject{}
	}
	name := strings.Replace(path[0], "*", "a", 1)
	object[name] = put(object[name], path[1:], value, inHooks || name == "hooks")
	return object
}

// validSettings gives each key the nth of the values it takes, or its last.
func validSettings(keys []knownKey, nth int) (settings any) {
	for _, key := range keys {
		kind := key.takes[min(nth, len(key.takes)-1)]
		value, isType := jsonObject{
			"boolean": false, "string": "true", "number": 1, "count": 1,
			"list": []any{}, "strings": []any{"a"}, "object": jsonObject{}, "null": nil,
		}[kind]
		switch name := strings.Join(key.path, "."); {
		case name == "sandbox.ripgrep":
			value = jsonObject{"command": "true"}
		case strings.HasSuffix(name, "hooks.*.type"):
			value = "command"
		case !isType:
			value = strings.Trim(kind, `"`)
		}
		settings = put(settings, key.path, value, false)
	}
	return settings
}

// complaints returns what `claude doctor` says of a settings file, each as "key: reason". One
// run names every wrong key, where a session would only show that there is one.
func (m *machine) complaints(program string, settings any) (lines []string) {
	m.t.Helper()
	m.write(".claude/settings.json", asJSON(m.t, settings))
	doctor := exec.CommandContext(m.t.Context(), program, "doctor")
	doctor.Dir, doctor.Env = m.project, m.claude(program, model.InOrder()).Env()
	output, err := doctor.Output()
	must(m.t, err)
	for line := range strings.Lines(string(output)) {
		if _, complaint, ok := strings.Cut(line, "settings.json › "); ok {
			lines = append(lines, strings.TrimSpace(complaint))
		}
	}
	return lines
}

// fatal is the wording of the complaints for which Claude Code ignores the file, rather than the key.
var fatal = regexp.MustCompile(`^[^:]+: (Expected|Invalid (value|input))|nothing it sits in is applied`)

func TestKnownKeysRefuseWhatWeSayTheyRefuse(t *testing.T) {
	keys := knownKeys(t)
	forEachClaude(t, func(t *testing.T, program string) {
		m := newMachine(t, "home")
		// A wrong value hides those under it, and a wrong hook its siblings, so each round
		// takes the keys of one depth, and one member of a hook.
		rounds := map[[2]any][]knownKey{}
		for _, key := range keys {
			round := [2]any{len(key.path)}
			if key.path[0] == "hooks" && len(key.path) > 3 {
				round[1] = key.path[len(key.path)-1]
			}
			rounds[round] = append(rounds[round], key)
		}
		for _, round := range rounds {
			settings := validSettings(keys, 0)
			for _, key := range round {
				var wrong any = 7
				if key.takes[0] == "number" || key.takes[0] == "count" {
					wrong = "7"
				}
				put(settings, key.path, wrong, false)
			}
			complaints := m.complaints(program, settings)
			for _, key := range round {
				name := strings.ReplaceAll(strings.Join(key.path, "."), "*", "a") + ":"
				if key.path[0] == "hooks" {
					name = "hooks." + key.path[1]
				}
				if !slices.ContainsFunc(complaints, func(c string) bool { return strings.HasPrefix(c, name) && fatal.MatchString(c) }) {
					t.Errorf("Claude Code forgives a wrong %s", strings.Join(key.path, "."))
				}
			}
		}
	})
}

func TestKnownKeysTakeWhatWeSayTheyTake(t *testing.T) {
	keys, choices := knownKeys(t), 0
	for _, key := range keys {
		choices = max(choices, len(key.takes))
	}
	forEachClaude(t, func(t *testing.T, program string) {
		m := newMachine(t, "home")
		for nth := range choices {
			for _, complaint := range m.complaints(program, validSettings(keys, nth)) {
				if fatal.MatchString(complaint) {
					t.Errorf("Claude Code refuses %s", complaint)
				}
			}
			for _, found := range m.findings(spell.Speller{Probe: "/nowhere/probe", Socket: "/nowhere/relay.sock"}) {
				t.Errorf("we refuse what Claude Code takes: %v", found)
			}
		}
	})
}
