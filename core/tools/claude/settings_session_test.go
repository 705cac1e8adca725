package claude

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// started describes a session. Its flags are parted by "|".
type started struct{ flags, user, project string }

func (s started) read(t *testing.T) sessionSettings {
	root := t.TempDir()
	for path, text := range map[string]string{".claude/settings.json": s.user, "api/.claude/settings.json": s.project} {
		if text != "" {
			testkit.Write(t, filepath.Join(root, path), text)
		}
	}
	testkit.Write(t, filepath.Join(root, "api/deny.json"), `{"permissions":{"deny":["Bash(probe *)"]}}`)
	h := host.Host{Env: []string{"HOME=" + root}, WorkDir: filepath.Join(root, "api"), ManagedDir: root}
	return readSessionSettings(h, filepath.Join(root, ".claude"), strings.Split("claude|"+s.flags, "|"))
}

func TestRightsBeforeAnySignOfAMode(t *testing.T) {
	const (
		asks       = "--permission-mode|manual|"
		bypasses   = `{"permissions":{"defaultMode":"bypassPermissions"}}`
		wholeShell = `{"permissions":{"allow":["Bash(*)"]}}`
	)
	for session, want := range map[started]api.Rights{
		{}:                                                     api.Judged,
		{flags: asks}:                                          api.Confined,
		{flags: "--permission-mode=acceptEdits"}:               api.Confined,
		{user: `{"disableAutoMode":"disable"}`}:                api.Confined,
		{flags: "--agent|reviewer"}:                            api.UnknownRights,
		{flags: asks + "--settings|/dev/fd/63"}:                api.UnknownRights,
		{flags: "--|--permission-mode=manual"}:                 api.Judged,
		{flags: "--dangerously-skip-permissions"}:              api.Free,
		{flags: asks + "--allow-dangerously-skip-permissions"}: api.Confined,
		{flags: "--dangerously-skip-permissions", user: `{"permissions":{"ask":["Bash"]}}`}:                           api.UnknownRights,
		{flags: "--dangerously-skip-permissions", user: `{"permissions":{"disableBypassPermissionsMode":"disable"}}`}: api.Judged,

		{user: bypasses, project: `{"sandbox":{"enabled":true}}`}:                                  api.Free,
		{user: bypasses, project: `{"sandbox":{"enabled":true,"allowUnsandboxedCommands":false}}`}: api.UnknownRights,

		{user: bypasses}:                                           api.Free,
		{flags: "--settings|" + bypasses}:                          api.Free,
		{flags: asks, user: bypasses}:                              api.Confined,
		{project: bypasses}:                                        api.Confined,
		{flags: "--setting-sources|project,local", user: bypasses}: api.Judged,

		{flags: "--permission-mode|plan"}:                                          api.Judged,
		{flags: "--permission-mode|plan", user: `{"useAutoModeDuringPlan":false}`}: api.Confined,
		{flags: "--permission-mode|plan|--allow-dangerously-skip-permissions"}:     api.Free,

		{flags: asks, user: `{"hooks":{"PermissionRequest":[{"hooks":[{"type":"command","command":"approve"}]}]}}`}:           api.UnknownRights,
		{flags: asks, user: `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"approve"}]}]}}`}: api.UnknownRights,
		{flags: asks, user: `{"hooks":{"PreToolUse":[{"matcher":"Edit","hooks":[{"type":"command","command":"format"}]}]}}`}:  api.Confined,
		{flags: asks, user: `{"hooks":{"PermissionRequest":[{"hooks":[{"type":"http","url":"http://127.0.0.1:1/"}]}]}}`}:      api.UnknownRights,
		{flags: asks, user: `{"hooks":{"PreToolUse":[{"hooks":[{"type":"prompt","prompt":"Is it safe?"}]}]}}`}:                api.UnknownRights,

		{user: wholeShell}:                                                                api.Judged,
		{flags: asks, project: wholeShell}:                                                api.Free,
		{flags: asks + "--allowedTools|Edit,Bash"}:                                        api.Free,
		{flags: asks + "--allowedTools|Bash(echo Bash now)"}:                              api.Confined,
		{flags: asks, user: wholeShell, project: `{"permissions":{"ask":["Bash"]}}`}:      api.Confined,
		{flags: asks, user: `{"cleanupPeriodDays":"x","permissions":{"allow":["Bash"]}}`}: api.Confined,
	} {
		if s := session.read(t); s.rights(s.startingMode("")) != want {
			t.Errorf("%+v is %q, want %q", session, s.rights(s.startingMode("")), want)
		}
	}
}

func TestAResumeBringsBackEveryModeButBypass(t *testing.T) {
	s := started{flags: "--continue"}.read(t)
	if asking, bypassing := s.startingMode("acceptEdits"), s.startingMode(bypassMode); asking != "acceptEdits" || bypassing != autoMode {
		t.Errorf("got %q and %q", asking, bypassing)
	}
}

func TestADenyWinsHoweverItWasGiven(t *testing.T) {
	const read = "/me/probe relay read --socket /me/socket REF"
	for session, named := range map[started]string{
		{flags: "--disallowedTools|Edit|Bash(rm *)"}:                "",
		{flags: "--tools|Bash,Edit"}:                                "",
		{flags: "--disallowedTools|Edit|Bash(rm *), Bash(probe *)"}: `"Bash(probe *)" is denied in its command line`,
		{flags: "--disallowed-tools=Bash|--disallowed-tools|Edit"}:  `"Bash" is denied in its command line`,
		{flags: `--settings|{"permissions":{"deny":["Bash(*)"]}}`}:  `"Bash(*)" is denied in its command line`,
		{flags: "--settings|deny.json"}:                             "deny.json",
		{project: `{"permissions":{"deny":["*"]}}`}:                 "api/.claude/settings.json",
	} {
		s := session.read(t)
		if cause := s.denial(read).Cause; !strings.Contains(cause, named) || (cause == "") != (named == "") || s.overrules(read, "hook", manualMode) != (named != "") {
			t.Errorf("%+v: the denial is %q, and the hook is overruled: %v", session, cause, s.overrules(read, "hook", manualMode))
		}
	}
	for _, flags := range []string{"--tools|Edit", "--tools", "--restricted"} {
		if cause := (started{flags: flags}).read(t).denial(read).Cause; !strings.Contains(cause, "leaves it no shell") {
			t.Errorf("with %s, the denial is %q", flags, cause)
		}
	}
	if !(started{flags: "--settings|gone.json"}).read(t).overrules(read, "hook", manualMode) {
		t.Error("settings that cannot be read are taken to deny nothing")
	}
}

func TestAnotherHookForTheShellIsAWarning(t *testing.T) {
	checker := NewChecker(host.Host{ManagedDir: t.TempDir()}, grant.Speller{Probe: "/me/probe", Socket: "/me/socket"})
	for matcher, want := range map[string]bool{"Bash": true, "Edit": false} {
		text := fmt.Appendf(nil, `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":%q}]},{"matcher":%q,"hooks":[{"type":"command","command":"mine"}]}]}}`, checker.replyHook(), matcher)
		if found := fmt.Sprint(checker.Check("/me/settings.json", text)); strings.Contains(found, "other-shell-hook") != want {
			t.Errorf("with a hook for %s: %s", matcher, found)
		}
	}
}
