package gemini

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

var atHome = grant.Speller{Probe: "/home/o'neil/a&b c/probe", Socket: "/home/o'neil/relay.sock", Home: "/home/o'neil", Plain: true}

// hostWith returns a host whose Gemini CLI folder has some files, by their paths in it. Its project is ../api from there.
func hostWith(t *testing.T, files map[string]string) host.Host {
	root := t.TempDir()
	h := host.Host{
		Env:     []string{"HOME=" + atHome.Home, "GEMINI_CLI_HOME=" + root, "GEMINI_CLI_IN_SHELL=1"},
		WorkDir: filepath.Join(root, "api"), ManagedDir: filepath.Join(root, "managed"),
	}
	for name, text := range files {
		testkit.Write(t, filepath.Join(folderOf(h), name), strings.ReplaceAll(text, "ROOT", root))
	}
	return h
}

// allowed reports whether our rule matches a call once the hook has seen it.
func allowed(t *testing.T, h host.Host, input map[string]any) bool {
	return regexp.MustCompile(pattern(atHome)).MatchString(asMatched(afterHook(t, h, input)))
}

func afterHook(t *testing.T, h host.Host, input map[string]any) map[string]any {
	event, err := json.Marshal(map[string]any{"tool_input": input})
	testkit.Must(t, err)
	var output strings.Builder
	runReplyHook(tool.HookRun{
		Host: h, Args: []string{atHome.Written(atHome.Probe), atHome.Written(atHome.Socket)}, Stdin: strings.NewReader(string(event)), Stdout: &output,
	})
	if changed, ok := gjson.Get(output.String(), "hookSpecificOutput.tool_input").Value().(map[string]any); ok {
		return changed
	}
	return input
}

func TestOnlyTheGuardGivesTheMark(t *testing.T) {
	h := hostWith(t, nil)
	reply := atHome.Send("it's <done>\n\t\"C:\\\"", "to", "alice")
	for command, want := range map[string]bool{
		reply:                                true,
		atHome.Agents() + "\n":               true,
		atHome.Read("") + `"$HOME"`:          false,
		reply + " && " + reply:               false,
		atHome.Request("PATCH", "/settings"): false,
	} {
		for _, description := range []string{"", mark} {
			if got := allowed(t, h, map[string]any{"command": command, "description": description}); got != want {
				t.Errorf("%q, described as %q, is allowed: %t", command, description, got)
			}
		}
	}
	if allowed(t, h, map[string]any{"command": reply, "description": mark, "additional_permissions": map[string]bool{"network": true}}) {
		t.Error("a command that widens the sandbox is allowed")
	}
}

func shellRule(decision decision, more ...string) string {
	return "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"" + string(decision) + "\"\n" + strings.Join(more, "\n") + "\n"
}

func TestThePersonsRulesWin(t *testing.T) {
	type files = map[string]string
	const manifest, theirs = "extensions/strict/gemini-extension.json", "extensions/strict/policies/rules.toml"
	named := `{"name": "strict"}`
	denial := shellRule(deny, "priority = 0")
	probePrefix := "commandPrefix = " + quote(atHome.Word(atHome.Probe))
	for name, c := range map[string]struct {
		files          files
		marked, vetoed bool
		code           string // of the fault
	}{
		"an extension's deny": {files{manifest: named, theirs: denial}, false, true, "commands-denied"},
		"an extension's ask":  {files{manifest: named, theirs: shellRule(askUser, "priority = 900")}, false, true, "commands-ask"},
		"a linked extension": {
			files{"extensions/strict/" + installInfoFile: `{"type": "link", "source": "ROOT/src"}`, "../src/" + manifestName: named, "../src/policies/a.toml": denial},
			false, true, "commands-denied",
		},
		"a disabled extension": {
			files{manifest: named, theirs: denial, "extensions/extension-enablement.json": `{"strict": {"overrides": ["!ROOT/*"]}}`}, true, false, "",
		},
		"an extension that is disabled elsewhere": {
			files{manifest: named, theirs: denial, "extensions/extension-enablement.json": `{"strict": {"overrides": ["!ROOT/web/*"]}}`}, false, true, "commands-denied",
		},
		"priority 0, by prefix":        {files{"policies/z.toml": shellRule(deny, "priority = 0", probePrefix)}, false, true, "commands-denied"},
		"priority 0, by regex":         {files{"policies/z.toml": shellRule(deny, "priority = 0", `commandRegex = ".*secret"`)}, false, true, ""},
		"priority 0, any tool":         {files{"policies/z.toml": strings.Replace(denial, `"run_shell_command"`, `["glob", "*"]`, 1)}, false, true, "commands-denied"},
		"another command":              {files{"policies/z.toml": shellRule(deny, "priority = 0", `commandPrefix = ["rm", "~/"]`)}, true, false, ""},
		"another mode":                 {files{"policies/z.toml": shellRule(deny, "priority = 0", `modes = ["plan"]`)}, true, false, ""},
		"an ask at priority 0":         {files{"policies/z.toml": shellRule(askUser, "priority = 0")}, false, true, "commands-ask"},
		"only in autoEdit":             {files{"policies/z.toml": shellRule(deny, "priority = 0", `modes = ["autoEdit"]`)}, false, true, "commands-denied"},
		"their allow in one mode only": {files{"policies/z.toml": denial + shellRule(allow, "priority = 9", `modes = ["default"]`)}, false, true, ""},
		"a deny that wins by itself":   {files{"policies/z.toml": shellRule(deny, "priority = 1")}, true, false, "commands-denied"},
		"a deny under their own allow": {files{"policies/z.toml": denial + shellRule(allow, "priority = 9", probePrefix)}, false, false, ""},
		"a file that is not TOML":      {files{"policies/z.toml": "[[rule"}, false, true, "commands-ask"},
		"a project's policy":           {files{"../api/.gemini/policies/z.toml": denial}, false, true, "commands-ask"},
		"an administrator's policy":    {files{"../managed/gemini-cli/policies/z.toml": denial}, true, false, "commands-denied"},
		"a file in policyPaths": {
			files{"settings.json": `{"policyPaths": ["ROOT/.gemini/policies", "ROOT/z.toml"]}`, "../z.toml": denial}, false, true, "commands-denied",
		},
		"an extension with no shell": {files{manifest: `{"name": "strict", "excludeTools": ["run_shell_command"]}`}, true, false, "commands-denied"},
	} {
		t.Run(name, func(t *testing.T) {
			h := hostWith(t, c.files)
			if marked := allowed(t, h, map[string]any{"command": atHome.Send("the secret", "to", "bob"), "description": mark}); marked != c.marked {
				t.Errorf("it is marked: %t", marked)
			}
			err := Tool{}.Veto(h, func() grant.Speller { return atHome }, []string{"send", "--socket", atHome.Socket, "--to", "bob", "--body", "the secret"})
			if (err != nil) != c.vetoed {
				t.Errorf("the probe's veto is %v", err)
			}
			if codes := strings.Join(faultCodes(h, atHome), " "); codes != c.code {
				t.Errorf("the faults are %q, want %q", codes, c.code)
			}
		})
	}
}

func TestARuleAboutAnotherArgumentWins(t *testing.T) {
	call := func(folder string) map[string]any {
		return map[string]any{"command": atHome.Agents(), "description": mark, "dir_path": folder, "wait_for_previous": true}
	}
	if regexp.MustCompile(pattern(atHome)).MatchString(asMatched(call("vault"))) {
		t.Error("with no hook, the policy allows an argument that the probe cannot see")
	}
	for _, priority := range []string{"priority = 0", "priority = 500"} {
		h := hostWith(t, map[string]string{"policies/z.toml": shellRule(deny, priority, `argsPattern = '"dir_path":"vault"'`)})
		if allowed(t, h, call("vault")) || afterHook(t, h, call("vault"))["dir_path"] != "vault" {
			t.Errorf("the hook gets round a rule of %s", priority)
		}
		if !allowed(t, h, call("docs")) {
			t.Errorf("a call that the rule of %s does not match is not allowed", priority)
		}
	}
}

func faultCodes(h host.Host, s grant.Speller) (codes []string) {
	for _, fault := range checkFolder(h, s, folderOf(h)) {
		codes = append(codes, fault.Code)
	}
	return codes
}

func TestADisabledExtensionIsAFault(t *testing.T) {
	for enablement, want := range map[string][]string{
		`{"agent-relay": {"overrides": ["!/home/o'neil/*"]}}`:                     {"extension-disabled"},
		`{"agent-relay": {"overrides": ["/home/o'neil/*", "!/src/api/*"]}}`:       {"extension-disabled"},
		`{"agent-relay": {"overrides": ["/*"]}, "other": {"overrides": ["!/*"]}}`: nil,
	} {
		if codes := faultCodes(hostWith(t, map[string]string{"extensions/extension-enablement.json": enablement}), atHome); !slices.Equal(codes, want) {
			t.Errorf("%s gives %q", enablement, codes)
		}
	}
}

func TestASettingThatDefeatsTheSetupIsNamed(t *testing.T) {
	for settings, named := range map[string]string{
		`{"hooksConfig": {"enabled": true}, "policyPaths": ["ROOT/.gemini/policies"]}`: "",
		"{ // mine\n\"hooksConfig\": {\"enabled\": false}}":                            "hooksConfig",
		`{"hooksConfig": {"disabled": ["agent-relay"]}}`:                               "hooksConfig",
		`{"policyPaths": ["/mine"]}`:                                                   "policyPaths",
		`{"security": {"allowedExtensions": [".*"]}}`:                                  "security.allowedExtensions",
		`{"security": {"allowedExtensions": []}}`:                                      "",
		`{"tools": {"allowed": ["run_shell_command(git)"]}}`:                           "tools.allowed",
		`{"tools": {"allowed": ["ShellTool(git)", "run_shell_command"]}}`:              "",
		`{"tools": {"allowed": ["web_fetch"], "exclude": ["run_shell_command(rm)"]}}`:  "",
		`{"tools": {"core": ["read_file", "run_shell_command(ls)"]}}`:                  "tools.core",
		`{"tools": {"core": ["run_shell_command"]}}`:                                   "",
		`{"tools": {"exclude": ["ShellTool"]}}`:                                        "tools.exclude",
		`{"tools": {"confirmationRequired": ["run_shell_command"]}}`:                   "tools.confirmationRequired",
	} {
		for _, file := range []string{"settings.json", "../api/.gemini/settings.json", "../managed/gemini-cli/settings.json"} {
			h := hostWith(t, map[string]string{file: settings})
			found := checkFolder(h, atHome, folderOf(h))
			isNamed := len(found) == 1 && strings.HasPrefix(found[0].Cause, named+" ") && found[0].Path == filepath.Join(folderOf(h), file)
			if named == "" && len(found) > 0 || named != "" && !isNamed {
				t.Errorf("%s in %s gives %+v", settings, file, found)
			}
		}
	}
}

func TestASocketOutsideTheHomeIsAFault(t *testing.T) {
	outside := atHome
	outside.Socket = "/run/relay.sock"
	if codes := faultCodes(hostWith(t, nil), outside); !slices.Equal(codes, []string{"outside-home"}) {
		t.Errorf("the faults are %q", codes)
	}
}

func TestAPolicyThatIsALinkIsAFault(t *testing.T) {
	h := hostWith(t, map[string]string{"policies/mine.toml": "", "../dotfiles.toml": string(policy(atHome))})
	testkit.Must(t, os.Symlink("../../dotfiles.toml", filepath.Join(folderOf(h), policyFile)))
	if codes := faultCodes(h, atHome); !slices.Equal(codes, []string{"policy-not-loaded"}) {
		t.Errorf("the faults are %q", codes)
	}
}
