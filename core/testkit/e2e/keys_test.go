//go:build e2e

package e2e

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

// knownKey is a line of the table by which `relay status` finds mistyped keys.
type knownKey struct {
	path  []string
	takes []string
}

// knownKeys returns the lines that hold for one of the pinned programs.
func knownKeys(t *testing.T, program string) (keys []knownKey) {
	table := testkit.Read(t, "../../tools/claude/keys.txt")
	if program == claudeProgram(t, oldestClaude) {
		table, _, _ = strings.Cut(table, "# Later than "+oldestClaude)
	}
	for line := range strings.Lines(table) {
		if fields := strings.Fields(strings.Replace(line, " required", "", 1)); fields[0] != "#" {
			keys = append(keys, knownKey{strings.Split(fields[0], "."), fields[1:]})
		}
	}
	return keys
}

func (k knownKey) name() string { return strings.Join(k.path, ".") }

// put sets a value under a container, and returns the container. A * is the only item of a
// list, or else the member "a".
func put(container any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, isList := container.([]any); isList {
		return []any{put(append(list, nil)[0], path[1:], value)}
	}
	object, isObject := container.(jsonObject)
	if !isObject && path[0] == "*" {
		return container // it was given a value that has no items
	}
	if !isObject {
		object = jsonObject{}
	}
	name := strings.Replace(path[0], "*", "a", 1)
	object[name] = put(object[name], path[1:], value)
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
		switch name := key.name(); {
		case strings.HasSuffix(name, "Marketplaces.*"):
			value = jsonObject{"source": "github", "repo": "a/b"}
		case strings.HasSuffix(name, "Var"): // no two may be the same
			value = key.path[len(key.path)-1]
		case strings.HasSuffix(name, "hooks.*.type"):
			value = "command"
		case !isType:
			value = strings.Trim(kind, `"`)
		}
		settings = put(settings, key.path, value)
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

// Claude Code reads the alias only if the key is absent, and complains under the key's name.
const marketplacesKey, marketplacesAlias = "strictKnownMarketplaces", "allowedMarketplaces"

// fatal is the wording of the complaints for which Claude Code ignores the file, rather than the key.
var fatal = regexp.MustCompile(`^[^:]+: (Expected|Invalid (value|input))|nothing it sits in is applied`)

func TestKnownKeysRefuseWhatWeSayTheyRefuse(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		keys := knownKeys(t, program)
		m := newMachine(t, "home")
		// A wrong value hides those under it, and a wrong hook its siblings, so each round
		// takes the keys of one depth, and one member of a hook.
		rounds := map[[2]any][]knownKey{}
		for _, key := range keys {
			round := [2]any{len(key.path)}
			if key.path[0] == "hooks" && len(key.path) > 3 {
				round[1] = key.path[len(key.path)-1]
			}
			if key.path[0] == marketplacesAlias {
				round[1] = marketplacesAlias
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
				put(settings, key.path, wrong)
			}
			if round[0].path[0] == marketplacesAlias {
				delete(settings.(jsonObject), marketplacesKey)
			}
			complaints := m.complaints(program, settings)
			for _, key := range round {
				name := strings.NewReplacer(`\*`, "[a0]", marketplacesAlias, marketplacesKey).Replace(regexp.QuoteMeta(key.name())) + ":"
				name = strings.Replace(name, `deny\.[a0]\.path`, `deny\.0`, 1) // the whole item fits none of its forms
				if key.path[0] == "hooks" {
					name = "hooks." + key.path[1]
				}
				about := regexp.MustCompile("^" + name)
				if !slices.ContainsFunc(complaints, func(c string) bool { return about.MatchString(c) && fatal.MatchString(c) }) {
					t.Errorf("Claude Code forgives a wrong %s", key.name())
				}
			}
		}
	})
}

func TestKnownKeysTakeWhatWeSayTheyTake(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		keys, choices := knownKeys(t, program), 0
		for _, key := range keys {
			choices = max(choices, len(key.takes))
		}
		m := newMachine(t, "home")
		for nth := range choices {
			for _, complaint := range m.complaints(program, validSettings(keys, nth)) {
				if fatal.MatchString(complaint) {
					t.Errorf("Claude Code refuses %s", complaint)
				}
			}
			for _, found := range m.findings(grant.Speller{Probe: "/nowhere/probe", Socket: "/nowhere/relay.sock"}) {
				t.Errorf("we refuse what Claude Code takes: %v", found)
			}
		}
	})
}
