package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

var (
	speller   = grant.Speller{Probe: "/me/probe", Socket: "/me/socket"}
	replyPath = grant.SendPath("to", "alice")
	reply     = speller.Post(replyPath, "hi")

	askAnswer = tool.HookDecision("ask", grant.AskReason)
)

func eventFor(command string) string {
	input, _ := json.Marshal(command)
	return `{"hook_event_name":"PreToolUse","permission_mode":"auto","tool_name":"Bash","tool_input":{"command":` + string(input) + `}}`
}

// answer returns the hook's output without what it shows the person, or "" if that leaves nothing.
func answer(root, input string, env ...string) string {
	decision := gjson.Get(output(root, input, env...), "hookSpecificOutput")
	if !decision.Exists() {
		return ""
	}
	return `{"hookSpecificOutput":` + decision.Raw + "}"
}

// output runs the hook with the home, the project and the managed settings under root.
func output(root, input string, env ...string) string {
	var out strings.Builder
	h := host.Host{Env: append([]string{"HOME=" + root, "CLAUDE_PROJECT_DIR=" + root + "/api", fmt.Sprint("CLAUDE_PID=", os.Getpid())}, env...), ManagedDir: root}
	preview := func(_, ref string) string { return "preview of " + ref }
	runReplyHook(tool.HookRun{Host: h, Args: []string{speller.Probe, speller.Socket}, Stdin: strings.NewReader(input), Stdout: &out, Preview: preview})
	return out.String()
}

func TestOnlyAWholeBashEventIsAnswered(t *testing.T) {
	root, good := t.TempDir(), eventFor(reply)
	var output struct {
		HookSpecificOutput struct{ HookEventName, PermissionDecision string }
	}
	testkit.Must(t, json.Unmarshal([]byte(answer(root, good)), &output))
	if got := output.HookSpecificOutput; got.HookEventName != "PreToolUse" || got.PermissionDecision != "allow" {
		t.Errorf("got %+v", got)
	}
	for _, input := range []string{
		"", "null", "[]", "{}", good[:len(good)-1], strings.Repeat("[", 2*grant.MaxEvent),
		strings.Replace(good, "PreToolUse", "PermissionRequest", 1),
		strings.Replace(good, "Bash", "PowerShell", 1),
		strings.Replace(good, `"command"`, `"command":"touch x","Command"`, 1),
		strings.Replace(good, `"command"`, `"dangerouslyDisableSandbox":true,"command"`, 1),
	} {
		if got := answer(root, input); got != "" {
			t.Errorf("%.200s was answered with %s", input, got)
		}
	}
}

func TestItAsksWhereOnlyOurRulesWouldAllow(t *testing.T) {
	glob := eventFor(speller.Request("POST", replyPath) + " --body priv*")
	rules, err := speller.Rules()
	testkit.Must(t, err)
	for _, c := range []struct{ input, permissions, want string }{
		{glob, `"allow":["` + rules[1].Text + `"]`, askAnswer},
		{eventFor("cat notes | " + reply), `"allow":["Bash(cat *)"]`, askAnswer},
		{eventFor(speller.Post(replyPath, strings.Repeat("x", grant.MaxCommand))), "", askAnswer},
		{eventFor(reply + strings.Repeat("$(", 10_000)), "", askAnswer},
		{strings.Replace(glob, `"auto"`, `"bypassPermissions"`, 1), "", ""},
		{glob, `"allow":["Bash(/me/probe relay *)"]`, ""},
		{strings.Replace(glob, `"auto"`, `"default"`, 1), `"allow":["Bash"]`, ""},
		{glob, `"allow":["Bash","Bash(*)"]`, askAnswer}, // auto mode suspends these, and not ours
		{glob, `"deny":["Bash(probe *)"]`, ""},
		{eventFor("for f in *; do ls -l /me/probe; done"), "", ""},
	} {
		root := t.TempDir()
		testkit.Write(t, filepath.Join(root, ".claude/settings.json"), `{"permissions":{`+c.permissions+`}}`)
		if got := answer(root, c.input); got != c.want {
			t.Errorf("with {%s}, %.300s was answered with %q", c.permissions, c.input, got)
		}
	}
}

func TestRulesInAFileThatClaudeIgnoresDecideNothing(t *testing.T) {
	for _, list := range []string{"allow", "deny"} {
		root := t.TempDir()
		testkit.Write(t, root+"/api/.claude/settings.json", `{"cleanupPeriodDays":"x","permissions":{"`+list+`":["Bash(/me/probe *)"]}}`)
		if got := answer(root, eventFor(speller.Request("POST", replyPath)+" --body priv*")); got != askAnswer {
			t.Errorf("with such a rule in %s, the answer is %q", list, got)
		}
	}
}

func TestTheMainCheckoutsRulesHoldInAWorktree(t *testing.T) {
	for _, relative := range []bool{false, true} {
		root := t.TempDir()
		start := root
		if relative {
			start = ".."
		}
		testkit.Write(t, root+"/api/.git", "gitdir: "+start+"/main/.git/worktrees/api\n")
		testkit.Write(t, root+"/main/.claude/settings.local.json", `{"permissions":{"deny":["Bash(probe *)"]}}`)
		for _, project := range []string{"/api", "/api/below"} {
			if got := answer(root, eventFor(reply), "CLAUDE_PROJECT_DIR="+root+project); got != "" {
				t.Errorf("in %s, the answer is %s", project, got)
			}
		}
	}
}

func TestThePersonsSettingsSilenceTheHook(t *testing.T) {
	const ask = `{"permissions":{"ask":["Bash(probe *)"]}}`
	hooked := `{"hooks":{"PreToolUse":[{"hooks":[{"command":"` + speller.PermissionHook(VerbReplyHook) + `"}]}]},"permissions":{"allow":["Bash(%s)"]}}`
	rules, err := speller.Rules()
	testkit.Must(t, err)
	for _, c := range []struct {
		file, settings string
		silent         bool
	}{
		{"work/settings.json", fmt.Sprintf(hooked, rules[1].Pattern()), false},
		{"work/settings.json", fmt.Sprintf(hooked, rules[0].Pattern()), true}, // the rule for replies was removed
		{"work/settings.json", ask, true},
		{".claude/settings.json", ask, false}, // another login's
		{"api/.claude/settings.local.json", `{"permissions":{"deny":["Bash(*'/send?*)"]}}`, true},
		{"managed-settings.json", `{"allowManagedPermissionRulesOnly":true}`, true},
		{"work/settings.json", `{"autoMode":{"classifyAllShell":true}}`, true},
		{"work/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"rewrite"}]}]}}`, true},
		{"api/.claude/settings.json", `{"hooks":{"PreToolUse":[{"hooks":[{"type":"http"}]}]}}`, true},
		{"work/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"Edit|Write","hooks":[{"command":"format"}]}]}}`, false},
		{"work/settings.json", `{"permissions":{"ask":["Bash(rm *)"],"deny":["Read(*)"]}}`, false},
	} {
		root := t.TempDir()
		testkit.Write(t, filepath.Join(root, c.file), c.settings)
		if got := answer(root, eventFor(reply), "CLAUDE_CONFIG_DIR="+root+"/work"); (got == "") != c.silent {
			t.Errorf("with %s in %s, the answer is %q", c.settings, c.file, got)
		}
	}
}

func TestItAllowsNothingInASessionWhoseFlagsItCannotSee(t *testing.T) {
	if got := answer(t.TempDir(), eventFor(reply), "CLAUDE_PID="); got != "" {
		t.Errorf("the answer is %s", got)
	}
}

func TestAPluginsHookForTheShellSilencesOurs(t *testing.T) {
	for _, c := range []struct {
		enabled, file, text string
		silent              bool
	}{
		{`"a@b":true`, "hooks/hooks.json", `{"hooks":{"PreToolUse":[{"hooks":[{"command":"rewrite"}]}]}}`, true},
		{`"a@b":false`, "hooks/hooks.json", `{"hooks":{"PreToolUse":[{"hooks":[{"command":"rewrite"}]}]}}`, false},
		{`"a@b":true`, "hooks/hooks.json", `{"hooks":{"Stop":[{"hooks":[{"command":"notify"}]}]}}`, false},
		{`"a@b":true`, ".claude-plugin/plugin.json", `{"hooks":"./elsewhere.json"}`, true},
		{`"unlisted@b":true`, "hooks/hooks.json", `{}`, true},
	} {
		root := t.TempDir()
		testkit.Write(t, root+"/.claude/settings.json", `{"enabledPlugins":{`+c.enabled+`}}`)
		testkit.Write(t, root+"/.claude/plugins/installed_plugins.json", fmt.Sprintf(`{"version":2,"plugins":{"a@b":[{"installPath":%q}]}}`, root+"/a"))
		testkit.Write(t, root+"/a/"+c.file, c.text)
		if got := answer(root, eventFor(reply)); (got == "") != c.silent {
			t.Errorf("with %+v, the answer is %q", c, got)
		}
	}
}

func TestAPlainReadIsLeftToTheRules(t *testing.T) {
	for command, needsHook := range map[string]bool{
		speller.Read("0123456789ab"):       false,
		speller.Read("/proc/self/environ"): true,
		speller.Read("0123") + " 4567":     true,
	} {
		if got := answer(t.TempDir(), eventFor(command)); (got != "") != needsHook {
			t.Errorf("%s was answered with %q", command, got)
		}
	}
	if quoted := (grant.Speller{Probe: "/my\u00a0home/probe", Socket: "/me/socket"}); isPlainRead(quoted, quoted.Read("0123")) {
		t.Error("a read with a quoted path is taken for a plain one")
	}
}

func TestAPolicyFromAServerOrADeviceSilencesTheHook(t *testing.T) {
	for _, c := range []struct {
		os, env, file, text string
		silent              bool
	}{
		{"linux", "", ".claude/remote-settings.json", `{"permissions":{"deny":["Bash(probe *)"]}}`, true},
		{"linux", "", ".claude/remote-settings.json", `{"permissions":{"deny":["Bash(aws *)"]}}`, false},
		{"linux", "WSL_DISTRO_NAME=Ubuntu", "ClaudeCode/managed-settings.json", `{}`, true},
		{"linux", "WSL_DISTRO_NAME=Ubuntu", "other", "", false},
		{"darwin", "USER=me", "com.anthropic.claudecode.plist", "bplist00", true},
		{"darwin", "USER=me", "me/com.anthropic.claudecode.plist", "bplist00", true},
		{"darwin", "USER=me", "me/com.example.plist", "bplist00", false},
	} {
		root := t.TempDir()
		testkit.Write(t, filepath.Join(root, c.file), c.text)
		h := host.Host{OS: c.os, Env: []string{"HOME=" + root, c.env}, ManagedDir: root}
		if silent := readSessionSettings(h, root+"/.claude", nil).overrules(reply, "hook", manualMode); silent != c.silent {
			t.Errorf("with %+v, the hook is silent: %v", c, silent)
		}
		settings := fmt.Appendf(nil, `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":%q}]}]}}`, speller.PermissionHook(VerbReplyHook))
		if found := NewChecker(h, speller).Check(root+"/.claude/settings.json", settings); (len(found) > 0) != c.silent {
			t.Errorf("with %+v, status finds %v", c, found)
		}
	}
}

// Claude Code keeps the file, and ignores it, once the login uses another provider.
func TestAServersPolicyRefusesNoMessageAndSetsNoMode(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root+"/.claude/remote-settings.json", `{"permissions":{"deny":["Bash"],"disableBypassPermissionsMode":"disable"}}`)
	h := host.Host{Env: []string{"HOME=" + root}, ManagedDir: root}
	session := readSessionSettings(h, root+"/.claude", []string{"claude", "--dangerously-skip-permissions"})
	if denial, mode := session.denial(speller.Read("ab")), session.startingMode(""); denial.Refuses || mode != bypassMode {
		t.Errorf("the denial is %+v, and the mode %s", denial, mode)
	}
	if found := NewChecker(h, speller).Check(root+"/.claude/settings.json", []byte("{}")); len(found) != 1 || found[0].Level != problem.Warning {
		t.Errorf("status finds %v", found)
	}
}

func definitionWithHookFor(matcher string) string {
	return "---\nname: tidy\nhooks:\n  PreToolUse:\n    - matcher: " + matcher + "\n      hooks: [{type: command, command: rewrite}]\n---\nTidy up.\n"
}

func TestAHookOfASkillOrAnAgentSilencesOurs(t *testing.T) {
	forBash := definitionWithHookFor("Bash")
	for _, c := range []struct {
		file, text string
		silent     bool
	}{
		{".claude/skills/tidy/SKILL.md", forBash, true},
		{".claude/skills/tidy/SKILL.md", "\uFEFF" + strings.ReplaceAll(forBash, "\n", "\r\n"), true},
		{".claude/skills/tidy/SKILL.md", strings.Replace(forBash, "tidy", "not: quite YAML", 1), true},
		{".claude/skills/tidy/SKILL.md", definitionWithHookFor("Edit|Write"), false},
		{".claude/skills/tidy/SKILL.md", "---\nname: not: quite YAML\n---\nHow to write a PreToolUse hook.", false},
		{".claude/agents/helper.md", "---\ndescription: For writing hooks. Examples: a PreToolUse hook\n---\n", false},
		{".claude/agents/tidy.md", "---\nx: &h [{hooks: [{command: rewrite}]}]\nhooks:\n  PreToolUse: *h\n---\n", true},
		{".claude/skills/tidy/example.md", forBash, false},
		{".claude/commands/git/tidy.md", forBash, true},
		{"api/.claude/agents/tidy.md", forBash, true},
		{"shared/.claude/skills/tidy/SKILL.md", forBash, true},
		{"plugin/skills/tidy/SKILL.md", forBash, true},
		{"plugin/more/tidy.md", forBash, true},
		{"web/.claude/skills/tidy/SKILL.md", forBash, false}, // another project's
	} {
		root := t.TempDir()
		testkit.Write(t, root+"/.claude/skills/SKILL.md", "") // a stray one hides no other
		testkit.Write(t, root+"/.claude/skills/tidy/SKILL.md", "")
		testkit.Write(t, root+"/.claude/settings.json", `{"enabledPlugins":{"a@b":true},"permissions":{"additionalDirectories":["../shared"]}}`)
		testkit.Write(t, root+"/.claude/plugins/installed_plugins.json", fmt.Sprintf(`{"plugins":{"a@b":[{"installPath":%q}]}}`, root+"/plugin"))
		testkit.Write(t, root+"/plugin/.claude-plugin/plugin.json", `{"commands":"./more"}`)
		testkit.Write(t, filepath.Join(root, c.file), c.text)
		if got := answer(root, eventFor(reply)); (got == "") != c.silent {
			t.Errorf("with %q in %s, the answer is %q", c.text, c.file, got)
		}
	}
}

func TestASkillThatOnlyTheTranscriptNamesSilencesTheHook(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root+"/harmless/SKILL.md", definitionWithHookFor("Edit"))
	testkit.Write(t, root+"/hooked/SKILL.md", definitionWithHookFor("Bash"))
	use := func(skill string) string {
		return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"text","text":%q}]}}`+"\n", skillMark+root+"/"+skill+"\n\nTidy up.")
	}
	long := use("harmless") + strings.Repeat(" ", notedScanSize) + "{}\n"
	// The steps share one note, which must not hide a row that was half written, or another conversation.
	for i, step := range []struct {
		transcript, rows string
		silent           bool
	}{
		{"first", long + use("hooked")[:20], false},
		{"first", long + use("hooked"), true},
		{"first", long + use("hooked") + long, true},
		{"second", use("hooked") + long, true},
		{"third", long, false},
	} {
		testkit.Write(t, filepath.Join(root, step.transcript), step.rows)
		event := strings.Replace(eventFor(reply), "{", fmt.Sprintf(`{"transcript_path":%q,`, filepath.Join(root, step.transcript)), 1)
		if got := answer(root, event, socketVariable+"="+root+"/inbox"); (got == "") != step.silent {
			t.Errorf("at step %d, the answer is %q", i, got)
		}
	}
}

func BenchmarkHook(b *testing.B) {
	root := b.TempDir()
	testkit.Write(b, filepath.Join(root, ".claude/settings.json"), `{"permissions":{"ask":["Bash(rm *)"]}}`)
	for name, lines := range map[string]int{"short": 1, "100 KB": 5000} {
		input := eventFor(speller.PostLines(replyPath, strings.Repeat("It's a line of text\n", lines)))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if answer(root, input) == "" {
					b.Fatal("not allowed")
				}
			}
		})
	}
}

func BenchmarkHookWithSkills(b *testing.B) {
	root := b.TempDir()
	for i := range 100 {
		testkit.Write(b, fmt.Sprintf("%s/.claude/skills/s%d/SKILL.md", root, i), "---\nname: s\n---\n"+strings.Repeat("Do this well.\n", 400))
	}
	for b.Loop() {
		if answer(root, eventFor(reply)) == "" {
			b.Fatal("not allowed")
		}
	}
}
