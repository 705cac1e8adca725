//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/verify/model"
)

type jsonObject = map[string]any

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", "  ")
	must(t, err)
	return string(text)
}

// unprompted has Claude Code try each command on this machine, and reports which ones it ran.
func (m *machine) unprompted(program string, commands ...string) []bool {
	m.t.Helper()
	var last atomic.Value
	script := model.InOrder(commands...)
	claude := m.claude(program, func(c model.Conversation) model.Answer { last.Store(c.Results); return script(c) })
	denials, err := claude.Run(m.t.Context())
	must(m.t, err)
	ran := make([]bool, len(commands)) // with Bash denied outright, there are no results
	results, _ := last.Load().([]model.Result)
	for i, result := range results {
		ran[i] = !denials[result.ID]
	}
	return ran
}

func (m *machine) findings(speller grant.Speller) []problem.Finding {
	path := filepath.Join(m.home, ".claude", "settings.json")
	h := host.Host{Env: m.env(), OS: "linux", WorkDir: m.project, ManagedDir: m.managed}
	return claude.NewChecker(h, speller).Check(path, []byte(testkit.Read(m.t, path)))
}

// In a case, PROBE is a path and NAME its last element. Each case gets its own, so that one
// run of Claude Code can judge them all.
var matchingCases = []struct {
	pattern, command string
	newestOnly       bool // older versions do not see through all quotes
}{
	{pattern: "PROBE:*", command: "PROBE a"},
	{pattern: "PROBE:*", command: "PROBE"},
	{pattern: "PROBE:*", command: "PROBEx a"},
	{pattern: "PROBE *", command: "PROBE"},
	{pattern: "PROBE *", command: "PROBEx"},
	{pattern: "PROBE*", command: "PROBEx a"},
	{pattern: "PROBE", command: "PROBE a"},
	{pattern: "PROBE a", command: "PROBE a"},
	{pattern: "PROBE a ", command: "PROBE a"},
	{pattern: "PROBE  a", command: "PROBE a"},
	{pattern: "PROBE  *", command: "PROBE a"},
	{pattern: "PROBE  a:*", command: "PROBE a b"},
	{pattern: " PROBE *", command: "PROBE a"},
	{pattern: "PROBE **", command: "PROBE a"},
	{pattern: "PROBE a?", command: "PROBE ab"},
	{pattern: "PROBE A *", command: "PROBE a b"},
	{pattern: "PROBE * b", command: "PROBE a b"},
	{pattern: "PROBE * b *", command: "PROBE a b"},
	{pattern: "PROBE * b *", command: "PROBE a b c"},
	{pattern: "PROBE * b:*", command: "PROBE a b c"},
	{pattern: "*NAME*POST*", command: "PROBE --method POST --path /x"},
	{pattern: "*NAME*POST*", command: "PROBE --method GET --path /x"},
	{pattern: "NAME *", command: "PROBE a"},
	{pattern: "NAME:*", command: "'PROBE' a"},
	{pattern: "NAME a", command: "PROBE a"},
	{pattern: "NAME *", command: "'/a bPROBE' a"},
	{pattern: "PROBE *", command: "'PROBE' a"},
	{pattern: "'PROBE' *", command: "PROBE a"},
	{pattern: "'/a bPROBE' *", command: "'/a bPROBE' a"},
	{pattern: "/a bPROBE *", command: "'/a bPROBE' a", newestOnly: true},
	{pattern: "PROBE '/send?*", command: "PROBE '/send?to=a&b=c' --body 'x; y'"},
	{pattern: "PROBE /send?*", command: "PROBE '/send?to=a'", newestOnly: true},
	{pattern: "PROBE /a b *", command: `PROBE "/a b" c`, newestOnly: true},
	{pattern: "PROBE /a b:*", command: `PROBE '/a b' c`, newestOnly: true},
	{pattern: "PROBE '/a b' *", command: `PROBE "/a b" c`},
	{pattern: "PROBE 'a  b' *", command: "PROBE 'a  b' c"},
	{pattern: `PROBE 'it'\''s' *`, command: `PROBE 'it'\''s' c`},
	{pattern: `PROBE 'a\b' *`, command: `PROBE 'a\b' c`},
	{pattern: `PROBE 'a\\b' *`, command: `PROBE 'a\b' c`},
	{pattern: `PROBE 'a\*' *`, command: `PROBE 'a*' c`},
	{pattern: `PROBE 'a\*' *`, command: `PROBE 'ab' c`},
	{pattern: `PROBE '\(a\)'`, command: "PROBE '(a)'"},
	{pattern: "PROBE *two*", command: "PROBE 'one\ntwo'"},
	{pattern: "PROBE -", command: "PROBE - <<'EOF'\n# two\nEOF"},
	{pattern: "PROBE *two*", command: "PROBE - <<'EOF'\n# two\nEOF"},
}

func TestRuleMatchingAgreesWithClaude(t *testing.T) {
	var rules, commands []string
	for i, c := range matchingCases {
		name := fmt.Sprintf("n%02dq", i)
		fill := strings.NewReplacer("PROBE", "/nowhere/"+name, "NAME", name)
		rules, commands = append(rules, "Bash("+fill.Replace(c.pattern)+")"), append(commands, fill.Replace(c.command))
	}
	forEachClaude(t, func(t *testing.T, program string) {
		for _, list := range []string{"allow", "ask", "deny"} {
			m := newMachine(t, "home")
			permissions := jsonObject{"allow": []string{"Bash"}}
			permissions[list] = rules
			m.write(".claude/settings.json", asJSON(t, jsonObject{"permissions": permissions}))
			for i, ran := range m.unprompted(program, commands...) {
				if matchingCases[i].newestOnly && list != "allow" && program != claudeProgram(t, newestClaude) {
					continue
				}
				if want := predict(list, rules[i], commands[i]); ran != want {
					t.Errorf("%s %s with %q: Claude Code ran it: %v; we predict %v", list, rules[i], commands[i], ran, want)
				}
			}
		}
	})
}

func TestWholeToolRulesAgreeWithClaude(t *testing.T) {
	const command = "/nowhere/probe a"
	forEachClaude(t, func(t *testing.T, program string) {
		// Rules that should do nothing share a run.
		inert := []string{"bash", "Bash()", "Bash(:*)", "Bash (*)", "Bash(*", "B*(/nowhere/*)", "Read", "mcp__*"}
		for _, rules := range [][]string{{"Bash"}, {"Bash(*)"}, {"B*"}, inert} {
			for _, list := range []string{"allow", "ask"} {
				m := newMachine(t, "home")
				permissions := jsonObject{"allow": []string{"Bash(" + command + ")"}}
				permissions[list] = rules
				m.write(".claude/settings.json", asJSON(t, jsonObject{"permissions": permissions}))
				ran := m.unprompted(program, command)[0]
				for _, rule := range rules {
					if want := predict(list, rule, command); ran != want {
						t.Errorf("%s %s: Claude Code ran it: %v; we predict %v", list, rule, ran, want)
					}
				}
			}
		}
	})
}

// predict says whether a command runs: with only this allow rule, or allowed but for this ask or deny rule.
func predict(list, rule, command string) bool {
	if list == "allow" {
		return claude.ParseBashRule(rule).Allows(claude.NewBashCommand(command))
	}
	return !claude.ParseBashRule(rule).Stops(claude.NewBashCommand(command))
}

// Here the whole diagnosis is compared: it finds a fault exactly when Claude Code asks.
func TestFaultsAgreeWithClaude(t *testing.T) {
	const askAll = `{"permissions": {"ask": ["Bash"]}}`
	cases := []struct {
		name, user string
		files      map[string]string // relative to the project
		asks       bool
	}{
		{name: "unknown and forgiven keys", user: `"novel": 1, "theme": 7, "env": {"A": 1}, "hooks": {"Stop": 7, "PreToolUse": null}`},
		{name: "a repeated key, right the last time", user: `"model": 7, "model": "opus"`},
		{name: "text for a number", user: `"cleanupPeriodDays": "x"`, asks: true},
		{name: "null for text", user: `"model": null`, asks: true},
		{name: "a choice that is none", user: `"defaultShell": "zsh"`, asks: true},
		{name: "a missing member", user: `"statusLine": {"command": "true"}`, asks: true},
		{name: "a broken guard hook", user: `"hooks": {"PreToolUse": [{"hooks": [{"command": "true"}]}]}`, asks: true},
		{name: "the project asks", files: map[string]string{".claude/settings.json": askAll}, asks: true},
		{name: "a mistyped project file", files: map[string]string{".claude/settings.json": `{"model": 7,` + askAll[1:]}},
		{name: "the repository's local file", asks: true, files: map[string]string{
			"../.git/HEAD": "ref: refs/heads/main\n", "../.claude/settings.local.json": askAll,
		}},
		{name: "the repository's shared file, from a subfolder", files: map[string]string{
			"../.git/HEAD": "ref: refs/heads/main\n", "../.claude/settings.json": askAll,
		}},
	}
	speller := grant.Speller{Probe: "/nowhere/probe", Socket: "/nowhere/relay.sock"}
	forEachClaude(t, func(t *testing.T, program string) {
		for _, c := range cases {
			m := newMachine(t, "home")
			members := strings.TrimPrefix(c.user+`, "permissions": {"allow": ["Bash(`+speller.Agents()+`)"]}`, ",")
			m.write(".claude/settings.json", "{"+members+"}")
			for name, content := range c.files {
				testkit.Write(t, filepath.Join(m.project, name), content)
			}
			found := m.findings(speller)
			faulty := slices.ContainsFunc(found, func(f problem.Finding) bool { return f.Level == problem.Fault })
			if asked := !m.unprompted(program, speller.Agents())[0]; asked != c.asks || faulty != c.asks {
				t.Errorf("%s: Claude Code asked: %v, want %v; we found %v", c.name, asked, c.asks, found)
			}
		}
	})
}

func TestHookPrecedenceAgreesWithClaude(t *testing.T) {
	// Each case is disableAllHooks in the user's, the project's and the local settings.
	for _, off := range [][3]any{{true, nil, nil}, {true, false, nil}, {true, nil, false}, {nil, false, true}, {nil, true, false}} {
		m := newMachine(t, "home")
		hook := jsonObject{"type": "command", "command": "touch ran"}
		for i, path := range []string{m.home + "/.claude/settings.json", m.project + "/.claude/settings.json", m.project + "/.claude/settings.local.json"} {
			settings := jsonObject{}
			if i == 0 {
				settings["hooks"] = jsonObject{"SessionStart": []any{jsonObject{"hooks": []any{hook}}}}
			}
			if off[i] != nil {
				settings["disableAllHooks"] = off[i]
			}
			testkit.Write(t, path, asJSON(t, settings))
		}
		m.unprompted(claudeProgram(t, newestClaude))
		ran := testkit.Snapshot(t, m.project)["ran"] != ""
		if found := m.findings(grant.Speller{Probe: "/nowhere/probe", Socket: "/nowhere/relay.sock"}); ran != (len(found) == 0) {
			t.Errorf("%v: the hook ran: %v; we found %v", off, ran, found)
		}
	}
}
