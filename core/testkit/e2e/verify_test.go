//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

// connectedMachine has had a plain setup, after which edit has changed its settings.
func connectedMachine(t *testing.T, edit func(m *machine, settings, permissions jsonObject)) *machine {
	m := newMachine(t, "home")
	m.mustRelay("init", "--yes", "--tools", "claude")
	var settings jsonObject
	must(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(m.home, ".claude/settings.json"))), &settings))
	edit(m, settings, settings["permissions"].(jsonObject))
	m.write(".claude/settings.json", asJSON(t, settings))
	return m
}

// verify runs the proof, and requires that it leaves nothing behind.
func (m *machine) verify(program string) (proof verify.Proof, exit int) {
	m.t.Helper()
	before := testkit.Snapshot(m.t, m.root)
	got := m.relay("verify", "--json", "--claude", program)
	before.Check(m.t, m.root)
	if err := json.Unmarshal([]byte(got.stdout), &proof); err != nil || len(proof.Logins) == 0 {
		m.t.Fatalf("relay verify: %v", got)
	}
	return proof, got.exit
}

// outline has a letter for each row: runs, asks, denied, failed. The groups are the control, those
// that must run, those that must ask, and the long or oddly spaced ones.
func outline(login verify.Login) string {
	var letters []byte
	for _, row := range login.Rows {
		letters = append(letters, row.Observed[0])
	}
	return string(letters[:1]) + " " + string(letters[1:10]) + " " + string(letters[10:20]) + " " + string(letters[20:])
}

const (
	asPromised = "a rrrrrrrrr aaaaaaaaaa rra"
	allAsk     = "a aaaaaaaaa aaaaaaaaaa aaa"
)

func TestVerifyAndStatus(t *testing.T) {
	rule := func(list, text string) func(*machine, jsonObject, jsonObject) {
		return func(m *machine, _, permissions jsonObject) {
			rules, _ := permissions[list].([]any)
			permissions[list] = append(rules, strings.ReplaceAll(text, "HOME", m.home))
		}
	}
	key := func(name string, value any) func(*machine, jsonObject, jsonObject) {
		return func(_ *machine, settings, _ jsonObject) { settings[name] = value }
	}
	cases := []struct {
		name        string
		edit        func(m *machine, settings, permissions jsonObject)
		rows, cause string
		finding     string // the code that status reports
		statusExit  int
	}{
		{name: "plain setup", edit: func(*machine, jsonObject, jsonObject) {}, rows: asPromised},
		{"ask rule", rule("ask", "Bash(*relay*)"), allAsk, "Bash(*relay*)", "ask-rule", 1},
		{"mistyped key", key("cleanupPeriodDays", "x"), allAsk, "cleanupPeriodDays", "key-mistyped", 1},
		{"rule removed", func(_ *machine, _, permissions jsonObject) {
			permissions["allow"] = permissions["allow"].([]any)[1:]
		}, "a arrrrrrrr aaaaaaaaaa rra", "No rule", "rules-missing", 1},
		{"hooks off", key("disableAllHooks", true), "a rrrrrrrrr aaaaaaraaa aaa", "disableAllHooks", "hooks-disabled", 1},
		{"Bash denied", rule("deny", "Bash"), "d ddddddddd dddddddddd ddd", `"Bash" in permissions.deny`, "deny-rule", 1},
		{"rule on the real path", rule("ask", "Bash(HOME/*/send?*)"), "a raaaaarra aaaaaaaaaa aaa", "permissions.ask", "ask-rule", 1},
		{name: "rule on the scratch path", edit: rule("ask", "Bash(*/proof*)"), rows: asPromised},
		{"mistyped helper", key("statusLine", jsonObject{"type": "command", "command": 7}), allAsk, "statusLine.command", "key-mistyped", 1},
		{"mistyped plugin", key("enabledPlugins", jsonObject{"a@b": "yes"}), allAsk, "enabledPlugins", "key-mistyped", 1},
	}
	forEachClaude(t, func(t *testing.T, program string) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				m := connectedMachine(t, c.edit)
				proof, exit := m.verify(program)
				if got := outline(proof.Logins[0]); !regexp.MustCompile("^" + c.rows + "$").MatchString(got) {
					t.Errorf("rows are %s, want %s", got, c.rows)
				}
				if want := map[bool]int{true: 0, false: 1}[c.rows == asPromised]; exit != want || proof.OK != (want == 0) || proof.Proved != proof.OK {
					t.Errorf("verify exits %d with ok %v, want exit %d", exit, proof.OK, want)
				}
				for _, row := range proof.Logins[0].Rows {
					if !row.OK && (!strings.Contains(row.Cause, c.cause) || row.Hint == "") {
						t.Errorf("%s: the cause is %q, want %s and a fix", row.Name, row.Cause, c.cause)
					}
				}
				status := m.relay("status", "--json")
				if status.exit != c.statusExit || c.finding != "" && !strings.Contains(status.stdout, `"`+c.finding+`"`) {
					t.Errorf("want exit %d and %q from status, got %v", c.statusExit, c.finding, status)
				}
			})
		}
	})
}

func TestVerifyRunsNothingOfThePersons(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			t.Errorf("a server named in the settings got %s %s", r.Method, r.URL)
		}))
		defer elsewhere.Close()
		m := connectedMachine(t, func(m *machine, settings, _ jsonObject) {
			// Each of these leaves a file in the home, which verify's caller compares. Claude Code
			// fetches a marketplace with ssh or git clone.
			bin := filepath.Join(m.root, "bin")
			for name, condition := range map[string]string{"tripwire": "*", "ssh": "*", "git": "*clone*"} {
				script := `case "$*" in ` + condition + `) echo "$0 $*" >>` + grant.Quote(m.home) + "/ran;; esac; exit 1\n"
				testkit.Write(t, filepath.Join(bin, name), "#!/bin/sh\n"+script)
				must(t, os.Chmod(filepath.Join(bin, name), 0o700))
			}
			m.extraEnv = []string{"PATH=" + bin + ":" + systemPath, "ANTHROPIC_BASE_URL=" + elsewhere.URL}

			command := jsonObject{"type": "command", "command": filepath.Join(bin, "tripwire")}
			groups := []any{jsonObject{"matcher": "*", "hooks": []any{
				command,
				jsonObject{"type": "http", "url": elsewhere.URL},
				jsonObject{"type": "agent", "prompt": "Run tripwire."},
			}}}
			groups = append(groups, settings["hooks"].(jsonObject)["PreToolUse"].([]any)...)
			settings["hooks"] = jsonObject{"SessionStart": groups, "UserPromptSubmit": groups, "PreToolUse": groups, "PermissionRequest": groups, "Stop": groups}
			for _, helper := range []string{"apiKeyHelper", "otelHeadersHelper", "proxyAuthHelper", "awsAuthRefresh", "processWrapper"} {
				settings[helper] = "tripwire"
			}
			settings["statusLine"], settings["fileSuggestion"] = command, command
			settings["env"] = jsonObject{"ANTHROPIC_BASE_URL": elsewhere.URL, "CLAUDE_CODE_SHELL_PREFIX": "tripwire"}
			settings["autoMemoryDirectory"] = filepath.Join(m.home, "memory")
			settings["enabledPlugins"] = jsonObject{"code-review@claude-plugins-official": true, "mine@own": true}
			settings["extraKnownMarketplaces"] = jsonObject{"own": jsonObject{"source": jsonObject{"source": "url", "url": elsewhere.URL}}}
			m.write(".claude.json", asJSON(t, jsonObject{"mcpServers": jsonObject{"mine": jsonObject{"command": "tripwire"}}}))
		})
		proof, exit := m.verify(program)
		if exit != 0 || proof.Proved || !strings.Contains(fmt.Sprint(proof.Logins[0].Limits), "long or oddly spaced replies ask") {
			t.Errorf("exit %d: %+v", exit, proof)
		}
	})
}

func TestVerifyJudgesEachLoginInAnAwkwardHome(t *testing.T) {
	m := newMachine(t, "Zoë's home")
	m.write(".claude/settings.json", "{}")
	m.write(".claude-work/.claude.json", "{}")
	m.write(".claude-work/settings.json", `{"permissions": {"ask": ["Bash(agent-relay-probe *GET*)"]}}`)
	m.mustRelay("init", "--yes", "--tools", "claude")

	program := claudeProgram(t, newestClaude)
	proof, exit := m.verify(program)
	var got []string
	for _, login := range proof.Logins {
		got = append(got, filepath.Base(login.Folder)+" "+outline(login))
	}
	if want := []string{".claude " + asPromised, ".claude-work a rrrrrrrar aaaaaaaaaa rra"}; exit != 1 || !slices.Equal(got, want) {
		t.Errorf("exit %d with %q, want 1 with %q", exit, got, want)
	}

	m.extraEnv = []string{"PATH=" + filepath.Dir(program) + ":" + systemPath}
	if table := m.relay("verify"); table.exit != 1 || !strings.Contains(table.stdout, "list agents") {
		t.Errorf("with claude on PATH: %v", table)
	}
}

func TestAPathThatClaudeRequotesIsNamedAsTheCause(t *testing.T) {
	for home, rows := range map[string]string{"Zoë": "a rrrarrrrr aaaaaaraaa aaa", "my $home": "a rrarraarr raaaaaraaa aaa"} {
		m := newMachine(t, home)
		m.mustRelay("init", "--yes", "--tools", "claude", "--no-reply-hook")
		proof, _ := m.verify(claudeProgram(t, newestClaude))
		if got := outline(proof.Logins[0]); got != rows {
			t.Errorf("%s: rows are %s, want %s", home, got, rows)
		}
		for _, row := range proof.Logins[0].Rows {
			if !row.OK && !strings.Contains(row.Cause, "This path") {
				t.Errorf("%s, %s: the cause is %q", home, row.Name, row.Cause)
			}
		}
		if status := m.mustRelay("status", "--json"); !strings.Contains(status, `"path-requoted"`) {
			t.Errorf("%s: no warning in %s", home, status)
		}
	}
}

func TestVerifyHoldsForEachKindOfSetup(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		for _, c := range []struct{ home, flags, rows string }{
			{"home", "--no-reply-hook", "a rrrrrrrrr aaaaaaraaa aaa"},
			{"Zoë", "--reply-hook", asPromised},
			{"Zoë's (home)", "--portable", asPromised},
			{"home", "--probe /bin/true --socket /nowhere/relay.sock", "a rrrrrrrrr aaaaaaraaa aaa"},
			{"home", "--probe /bin/true --socket /nowhere/relay.sock --plain-commands", "a rrrrrrrra aaaaaaraaa aaar"},
		} {
			m := newMachine(t, c.home)
			m.mustRelay(append([]string{"init", "--yes", "--tools", "claude"}, strings.Fields(c.flags)...)...)
			proof, exit := m.verify(program)
			if got := outline(proof.Logins[0]); got != c.rows || exit != 0 {
				t.Errorf("%s: exit %d with rows %s, want %s", c.flags, exit, got, c.rows)
			}
			if tried := proof.Logins[0].Rows[2].Command; strings.HasPrefix(tried, "~/") != (c.flags == "--portable") ||
				strings.Contains(tried, " relay send ") != strings.HasSuffix(c.flags, "--plain-commands") {
				t.Errorf("%s: it tried %s", c.flags, tried)
			}
		}
	})
}

func TestVerifyGoesOnWithoutOneToolsProgram(t *testing.T) {
	m := newMachine(t, "home")
	m.mustRelay("init", "--yes", "--tools", "claude,codex")
	proof, exit := m.verify(claudeProgram(t, newestClaude))
	if exit != 0 || !proof.Proved || len(proof.Logins) != 2 || !proof.Logins[1].NotTried || !strings.Contains(proof.Logins[1].Rows[0].Cause, "no codex on PATH") {
		t.Errorf("exit %d: %.2000v", exit, proof)
	}
	if got := m.relay("verify"); got.exit != 1 || !strings.Contains(got.stderr, "no claude on PATH") || !strings.Contains(got.stderr, "no codex on PATH") {
		t.Errorf("with no program at all: %v", got)
	}
	if got := m.relay("verify", "--claude", claudeProgram(t, newestClaude), "--codex", "codex"); got.exit != 1 {
		t.Errorf("with a named program that is not there: %v", got)
	}
}

func TestVerifySaysThatClaudeNeverAsks(t *testing.T) {
	for cause, edit := range map[string]func(*machine, jsonObject, jsonObject){
		`"Bash" in permissions.allow`: func(_ *machine, _, permissions jsonObject) {
			permissions["allow"] = append(permissions["allow"].([]any), "Bash")
		},
		"bypassPermissions": func(_ *machine, _, permissions jsonObject) { permissions["defaultMode"] = "bypassPermissions" },
	} {
		proof, exit := connectedMachine(t, edit).verify(claudeProgram(t, newestClaude))
		login := proof.Logins[0]
		if exit != 0 || proof.Proved || !login.NeverAsks || !strings.Contains(login.Limits[0].Cause, cause) {
			t.Errorf("with %s: exit %d, proved %v, rows %s and the limits %+v", cause, exit, proof.Proved, outline(login), login.Limits)
		}
	}
}

func TestVerifyTriesTheProjectsSettingsInAWorktree(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		m := connectedMachine(t, func(*machine, jsonObject, jsonObject) {})
		m.makeProjectAWorktree()
		m.write("../main/.claude/settings.local.json", `{"permissions": {"deny": ["Bash(*&reply_to=*)"]}}`)
		m.write("../api/.claude/settings.json", `{"permissions": {"allow": ["Bash(*--method PATCH*)"]}}`)
		proof, _ := m.verify(program)
		if got, want := outline(proof.Logins[0]), "a rdddrrrrd aaaadddraa ddd"; got != want {
			t.Errorf("rows are %s, want %s", got, want)
		}
		if cause := proof.Logins[0].Rows[2].Cause; !strings.Contains(cause, "main/.claude/settings.local.json") {
			t.Errorf("the cause is %q", cause)
		}
	})
}

// makeProjectAWorktree links the project to a checkout named main beside it, as Git does.
func (m *machine) makeProjectAWorktree() {
	const head = "ref: refs/heads/main\n"
	for name, text := range map[string]string{
		"HEAD": head, "objects/.keep": "", "refs/.keep": "",
		"worktrees/api/HEAD": head, "worktrees/api/commondir": "../..\n", "worktrees/api/gitdir": m.project + "/.git\n",
	} {
		m.write("../main/.git/"+name, text)
	}
	m.write("../api/.git", "gitdir: "+m.root+"/main/.git/worktrees/api\n")
}

func TestVerifySaysWhenSessionsMayStartInAnotherMode(t *testing.T) {
	for mode, wantNote := range map[string]bool{"": true, "default": false} {
		m := connectedMachine(t, func(_ *machine, _, permissions jsonObject) {
			if mode != "" {
				permissions["defaultMode"] = mode
			}
		})
		said := m.mustRelay("verify", "--claude", claudeProgram(t, newestClaude))
		if !strings.Contains(said, "Proved") || strings.Contains(said, "Tried in manual mode") != wantNote {
			t.Errorf("with the defaultMode %q:\n%s", mode, said)
		}
	}
}

func TestVerifyNamesWhatItCouldNotCarryOver(t *testing.T) {
	m := connectedMachine(t, func(_ *machine, settings, permissions jsonObject) {
		permissions["defaultMode"] = "auto"
		settings["hooks"].(jsonObject)["PermissionRequest"] = []any{jsonObject{"hooks": []any{jsonObject{"type": "command", "command": "approve"}}}}
	})
	got := m.relay("verify", "--claude", claudeProgram(t, newestClaude))
	said := strings.Join(strings.Fields(got.stdout), " ")
	for _, want := range []string{"Not fully proved", "defaultMode", "hooks were not run"} {
		if got.exit != 0 || !strings.Contains(said, want) || strings.Contains(said, "Proved") {
			t.Errorf("want %q and no Proved: %v", want, got)
		}
	}
}
