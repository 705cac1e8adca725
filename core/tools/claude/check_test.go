package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

var checkedSpeller = grant.Speller{Probe: "/home/me/.relay/bin/agent-relay-probe", Socket: "/home/me/.relay/run/relay.sock"}

// files is settings by a short name for their place. RULES in them stands for our five.
type files map[string]string

var places = map[string]string{
	"user":    "home/.claude/settings.json",
	"project": "repo/api/.claude/settings.json",
	"local":   "repo/api/.claude/settings.local.json",
	"root":    "repo/.claude/settings.local.json",
	"managed": "managed/managed-settings.json",
	"10.json": "managed/managed-settings.d/10.json",
	"20.json": "managed/managed-settings.d/20.json",
	".x.json": "managed/managed-settings.d/.x.json",
}

func withRules(text string) string {
	rules, _ := checkedSpeller.Rules()
	var quoted []string
	for _, rule := range rules {
		text, _ := json.Marshal(rule.Text)
		quoted = append(quoted, string(text))
	}
	return strings.ReplaceAll(text, "RULES", strings.Join(quoted, ","))
}

func (f files) install(t testing.TB) (h host.Host, userPath string, userText []byte) {
	root := t.TempDir()
	testkit.Write(t, filepath.Join(root, "repo/.git/HEAD"), "")
	for name, text := range f {
		testkit.Write(t, filepath.Join(root, places[name]), withRules(text))
	}
	h = host.Host{Env: []string{"HOME=/home/me"}, OS: "linux", WorkDir: filepath.Join(root, "repo/api"), ManagedDir: filepath.Join(root, "managed")}
	return h, filepath.Join(root, places["user"]), []byte(withRules(cmp.Or(f["user"], `{"permissions":{"allow":[RULES]}}`)))
}

func summary(found []problem.Finding) string {
	var all []string
	for _, f := range found {
		for name, place := range places {
			if strings.HasSuffix(f.Path, place) {
				all = append(all, fmt.Sprint(f.Level, " ", f.Code, " ", name))
			}
		}
	}
	return strings.Join(all, ", ")
}

func TestCheck(t *testing.T) {
	const sandbox = `{"sandbox":{"enabled":true}}`
	const classify = `{"autoMode":{"classifyAllShell":true}}`
	for _, c := range []struct {
		name, os string
		files    files
		want     string
	}{
		{name: "a plain setup"},
		{name: "rules about other things", files: files{"user": `{"permissions":{"allow":["Bash(git *)",7,RULES],"ask":["Bash(rm *)","Bash(*;*)"],"deny":["Read(*)"]}}`}},
		{name: "ask", files: files{"user": `{"permissions":{"ask":["Bash(*relay*)"]}}`}, want: "fault ask-rule user"},
		{name: "deny by program name", files: files{"local": `{"permissions":{"deny":["Bash(agent-relay-probe:*)"]}}`}, want: "fault deny-rule local"},
		{name: "ask at the repository's root", files: files{"root": `{"permissions":{"ask":["Bash"]}}`}, want: "fault ask-rule root"},
		{name: "rules add up", files: files{"managed": `{"permissions":{"ask":["Bash"]}}`, "project": `{"permissions":{"ask":["Bash(*POST*)"]}}`}, want: "fault ask-rule managed, fault ask-rule project"},
		{name: "the last of a repeated key", files: files{"user": `{"disableAllHooks":true,"disableAllHooks":false}`}},
		{name: "keys are case-sensitive", files: files{"user": `{"DisableAllHooks":true}`}},

		{name: "broad allow", files: files{"project": `{"permissions":{"allow":["Bash"]}}`}, want: "warning broad-allow project"},
		{name: "broad allow, fenced", files: files{"user": `{"permissions":{"allow":["Bash(*PATCH*)"],"ask":["Bash(*/settings*)"]}}`}},

		{name: "managed rules only", files: files{"managed": `{"allowManagedPermissionRulesOnly":true}`, "user": `{"permissions":{"allow":[RULES],"ask":["Bash"]}}`}, want: "fault managed-rules-only managed"},
		{name: "managed rules only, ours among them", files: files{"managed": `{"allowManagedPermissionRulesOnly":true}`, "10.json": `{"permissions":{"allow":[RULES]}}`}},
		{name: "managed keys elsewhere", files: files{"user": `{"allowManagedPermissionRulesOnly":true,"allowManagedHooksOnly":true,"strictPluginOnlyCustomization":true}`}},

		{name: "hooks off", files: files{"user": `{"disableAllHooks":true}`}, want: "fault hooks-disabled user"},
		{name: "hooks on again locally", files: files{"user": `{"disableAllHooks":true}`, "local": `{"disableAllHooks":false}`}},
		{name: "hooks not on again by a shared file", files: files{"user": `{"disableAllHooks":true}`, "project": `{"disableAllHooks":false}`}, want: "fault hooks-disabled user"},
		{name: "local beats project", files: files{"local": `{"disableAllHooks":true}`, "project": `{"disableAllHooks":false}`}, want: "fault hooks-disabled local"},
		{name: "managed beats local", files: files{"managed": `{"disableAllHooks":false}`, "local": `{"disableAllHooks":true}`}},
		{name: "the last drop-in wins", files: files{"managed": `{"allowManagedHooksOnly":false}`, "10.json": `{"allowManagedHooksOnly":false}`, "20.json": `{"allowManagedHooksOnly":true}`}, want: "fault managed-hooks-only 20.json"},
		{name: "a hidden drop-in", files: files{".x.json": `{"allowManagedHooksOnly":true}`}},
		{name: "plugins only", files: files{"managed": `{"strictPluginOnlyCustomization":true}`}, want: "fault plugin-hooks-only managed"},
		{name: "plugins only, lists add up", files: files{"managed": `{"strictPluginOnlyCustomization":["hooks"]}`, "10.json": `{"strictPluginOnlyCustomization":["mcp"]}`}, want: "fault plugin-hooks-only managed"},
		{name: "plugins only, not for hooks", files: files{"managed": `{"strictPluginOnlyCustomization":["skills"]}`}},

		{name: "hold", files: files{"user": `{"crossSessionInbound":"hold"}`, "project": `{"crossSessionInbound":"accept"}`}, want: "fault inbound-held user"},
		{name: "a project refuses", files: files{"managed": `{"crossSessionInbound":"accept"}`, "project": `{"crossSessionInbound":"refuse"}`}, want: "fault inbound-refused project"},
		{name: "managed accepts", files: files{"managed": `{"crossSessionInbound":"accept"}`, "user": `{"crossSessionInbound":"refuse"}`}},
		{name: "an unknown inbound value", files: files{"user": `{"crossSessionInbound":["accept"]}`}, want: "fault inbound-held user"},

		{name: "sandbox", files: files{"local": sandbox}, want: "fault sandbox-blocks-socket local"},
		{name: "sandbox off again", files: files{"user": sandbox, "local": `{"sandbox":{"enabled":false}}`}},
		{name: "sandbox, all sockets", files: files{"local": sandbox, "user": `{"sandbox":{"network":{"allowAllUnixSockets":true}}}`}},
		{name: "sandbox, our socket on macOS", os: "darwin", files: files{"local": sandbox, "user": `{"sandbox":{"network":{"allowUnixSockets":["~/.relay/run"]}}}`}},
		{name: "sandbox, another socket on macOS", os: "darwin", files: files{"local": sandbox, "user": `{"sandbox":{"network":{"allowUnixSockets":["~/.relay/ru"]}}}`}, want: "fault sandbox-blocks-socket local"},
		{name: "sandbox, our socket on Linux", files: files{"local": sandbox, "user": `{"sandbox":{"network":{"allowUnixSockets":["~/.relay/run"]}}}`}, want: "fault sandbox-blocks-socket local"},
		{name: "sandbox, probe excluded", files: files{"local": sandbox, "user": `{"sandbox":{"excludedCommands":["` + checkedSpeller.AnyCommand() + `"]}}`}, want: "warning sandbox-blocks-long-replies local"},
		{name: "sandbox, only reading excluded", files: files{"local": sandbox, "user": `{"sandbox":{"excludedCommands":["* relay read *"]}}`}, want: "fault sandbox-blocks-socket local"},
		{name: "sandbox that a project cannot open", files: files{"managed": `{"sandbox":{"enabled":true,"allowUnsandboxedCommands":false}}`, "local": `{"sandbox":{"network":{"allowAllUnixSockets":true}}}`}, want: "fault sandbox-blocks-socket managed"},

		{name: "every shell command is classified", files: files{"user": classify}, want: "fault auto-mode-classifies user"},
		{name: "classified, in another mode", files: files{"managed": classify, "local": `{"permissions":{"defaultMode":"plan"}}`}, want: "warning auto-mode-classifies managed"},
		{name: "classified, with auto mode off", files: files{"user": classify, "managed": `{"disableAutoMode":"disable"}`}},

		{name: "one path for a list", files: files{"user": `{"sandbox":{"filesystem":{"allowWrite":"/x"}}}`}, want: "fault key-mistyped user"},
		{name: "mistyped", files: files{"user": `{"cleanupPeriodDays":"x"}`}, want: "fault key-mistyped user"},
		{name: "a huge number", files: files{"user": `{"other":1e999,"cleanupPeriodDays":3.0}`}},
		{name: "a mistyped project file has no effect", files: files{"project": `{"model":7,"disableAllHooks":true}`}, want: "warning key-mistyped project"},
		{name: "a mistyped managed file has", files: files{"managed": `{"model":7,"disableAllHooks":true}`}, want: "warning key-mistyped managed, fault hooks-disabled managed"},
		{name: "a project file with a comment", files: files{"project": "{\n// note\n\"disableAllHooks\":true}"}, want: "warning settings-unreadable project"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, path, text := c.files.install(t)
			h.OS = cmp.Or(c.os, h.OS)
			found := NewChecker(h, checkedSpeller).Check(path, text)
			if got := summary(found); got != c.want {
				t.Errorf("got %q, want %q: %v", got, c.want, found)
			}
			for _, f := range found {
				if f.Cause == "" || f.Hint == "" || f.Repairable {
					t.Errorf("%+v needs a cause and an edit that only the person can make", f)
				}
			}
		})
	}
}

func TestMistakesNameTheKeyAndNeverTheValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"env":"TOKEN=secret"}`:                                `"env" must be an object`,
		`{"permissions":{"deny":null}}`:                         `"permissions.deny" must be a list`,
		`{"cleanupPeriodDays":0}`:                               `"cleanupPeriodDays" must be a whole number from 1`,
		`{"defaultShell":"secret"}`:                             `"defaultShell" must be "bash" or "powershell"`,
		`{"statusLine":{"type":"command"}}`:                     `"statusLine.command" must be a string`,
		`{"enabledPlugins":{"a\u001b@b":"secret"}}`:             `"enabledPlugins.a\x1b@b" must be true or false or a list of strings`,
		`{"hooks":{"PreToolUse":[{"hooks":[]},{"hooks":[7]}]}}`: `"hooks.PreToolUse[1].hooks[0]" must be an object`,
	} {
		h, path, _ := files{}.install(t)
		found := NewChecker(h, checkedSpeller).Check(path, []byte(text))
		if len(found) != 1 || !strings.Contains(found[0].Cause, want) || strings.Contains(fmt.Sprint(found), "secret") {
			t.Errorf("%s: got %v, want %s", text, found, want)
		}
	}
}

func TestNoFindingQuotesARuleThatHoldsASecret(t *testing.T) {
	h, path, _ := files{}.install(t)
	checker := NewChecker(h, checkedSpeller)
	pieces := rapid.SampledFrom([]string{"*", "*", ":*", " ", "relay", `\`, ")", "Bash(", "hunter2", checkedSpeller.Probe})
	testkit.Property(t, func(t *rapid.T) {
		rules := []string{"Bash(*relay*)"}
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 1, 4), 2, 2).Draw(t, "rules") {
			rules = append(rules, "Bash("+strings.Join(parts, "")+")", strings.Join(parts, ""))
		}
		list := rapid.SampledFrom([]string{"allow", "ask", "deny"}).Draw(t, "list")
		text, err := json.Marshal(map[string]any{"permissions": map[string]any{list: rules}})
		testkit.Must(t, err)
		if shown := fmt.Sprint(checker.Check(path, text), checker.explain(path, text)); strings.Contains(shown, "hunter2") || !strings.Contains(shown, "*relay*") {
			t.Fatalf("%s gives %s", text, shown)
		}
	})
}

func TestSandboxAdviceNamesTheSocketsRealPath(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	testkit.Must(t, os.Mkdir(root+"/private", 0o700))
	testkit.Must(t, os.Symlink("private", root+"/tmp"))
	linked := grant.Speller{Probe: checkedSpeller.Probe, Socket: root + "/tmp/run/relay.sock"}
	socket := root + "/private/run/relay.sock"
	h, path, _ := files{}.install(t)
	h.OS = "darwin"
	allowing := func(socket string) []problem.Finding {
		return NewChecker(h, linked).Check(path, []byte(`{"sandbox":{"enabled":true,"network":{"allowUnixSockets":["`+socket+`"]}}}`))
	}
	if found := allowing(linked.Socket); len(found) != 1 || !strings.Contains(found[0].Hint, socket) {
		t.Errorf("with the link allowed: %v", found)
	}
	if found := allowing(socket); len(found) != 0 {
		t.Errorf("with the advice followed: %v", found)
	}
}

func TestInTheHomeFolderTheLoginIsNotAlsoTheProject(t *testing.T) {
	h, path, text := files{"user": `{"permissions":{"ask":["Bash"]}}`}.install(t)
	h.WorkDir = filepath.Dir(filepath.Dir(path))
	if got := summary(NewChecker(h, checkedSpeller).Check(path, text)); got != "fault ask-rule user" {
		t.Errorf("got %q", got)
	}
}

func TestAFIFOInAFilesPlaceIsReportedNotWaitedFor(t *testing.T) {
	h, path, text := files{}.install(t)
	testkit.Must(t, os.MkdirAll(h.ManagedDir, 0o700))
	testkit.Must(t, syscall.Mkfifo(filepath.Join(h.ManagedDir, "managed-settings.json"), 0o600))
	if got := summary(NewChecker(h, checkedSpeller).Check(path, text)); got != "warning settings-unreadable managed" {
		t.Errorf("got %q", got)
	}
}

func TestManyMatchingRulesMakeOneShortFinding(t *testing.T) {
	h, path, text := files{"user": `{"permissions":{"ask":[` + strings.Repeat(`"Bash",`, 9999) + `"Bash"]}}`}.install(t)
	found := NewChecker(h, checkedSpeller).Check(path, text)
	if len(found) != 1 || !strings.Contains(found[0].Cause, "and 9997 more") || len(found[0].Cause) > 300 {
		t.Errorf("got %.1000v", found)
	}
}

func TestPathsThatClaudeRequotes(t *testing.T) {
	h, path, text := files{}.install(t)
	for home, warned := range map[string]bool{"/me": false, "/my home": false, "/Zoë's": false, "/Zoë": true, "/a~b": true, "/my $home": true} {
		found := NewChecker(h, grant.Speller{Probe: home + "/probe", Socket: home + "/relay.sock"}).Check(path, text)
		if got := len(found) == 1 && found[0].Code == "path-requoted"; got != warned {
			t.Errorf("%s: got %v", home, found)
		}
	}
}

func TestExplain(t *testing.T) {
	for _, c := range []struct{ user, tried, want string }{
		{`{"permissions":{"allow":[RULES]}}`, "list agents", ""},
		{`{"permissions":{"allow":[RULES]}}`, "read, then && another command", ""},
		{`{}`, "list agents", "rules-missing"},
		{`{"permissions":{"allow":[RULES]}}`, "long reply", "reply-hook-missing"},
		{`{"permissions":{"allow":[RULES]},"disableAllHooks":true}`, "long reply", "hooks-disabled"},
		{`{"model":7}`, "list agents", "key-mistyped"},
		{`{"permissions":{"allow":[RULES],"ask":["Bash(*;*)"]}}`, "reply with ; && $(…) and ' quoted", "ask-rule"},
		{`{"permissions":{"allow":[RULES,"Bash(./*)"]}}`, "read, then && another command", "broad-allow"},
		{`{"sandbox":{"enabled":true}}`, "POST /register", "sandbox-auto-allow"},
	} {
		h, path, text := files{"user": c.user}.install(t)
		row := slices.IndexFunc(VerifyCases(checkedSpeller), func(t verify.Case) bool { return t.Name == c.tried })
		if got := NewChecker(h, checkedSpeller).explain(path, text)[row]; got.Code != c.want {
			t.Errorf("%s, %s: got %v, want %q", c.user, c.tried, got, c.want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, count := range []int{0, 1000, 10000} {
		var rules strings.Builder
		for i := range count {
			fmt.Fprintf(&rules, `"Bash(tool%d run *)",`, i)
		}
		h, path, text := files{"user": `{"permissions":{"allow":[` + rules.String() + `RULES]}}`}.install(b)
		b.Run(fmt.Sprint(count, " rules"), func(b *testing.B) {
			for b.Loop() {
				NewChecker(h, checkedSpeller).Check(path, text)
			}
		})
	}
}
