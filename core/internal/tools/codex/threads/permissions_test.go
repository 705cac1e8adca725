package threads

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/testkit"
)

func TestTheRightsThatAThreadStartsWith(t *testing.T) {
	for _, c := range []struct {
		config  startingConfig
		command string
		want    wire.Rights
	}{
		{command: "codex", want: wire.Confined},
		{command: "codex -m gpt-5.5 --search -a never", want: wire.Confined},
		{command: "codex --search --yolo", want: wire.Free},
		{command: "codex resume --dangerously-bypass-approvals-and-sandbox", want: wire.Free},
		{command: "codex -sdanger-full-access", want: wire.Free},
		{command: "codex -- --yolo", want: wire.Confined},
		{command: "codex --approve-for-me", want: wire.Judged},
		{command: "", want: wire.UnknownRights},
		{startingConfig{Sandbox: FullAccess}, "codex", wire.Free},
		{startingConfig{Sandbox: FullAccess}, "codex --sandbox=read-only", wire.Confined},
		{startingConfig{Sandbox: FullAccess, Policy: "untrusted"}, "codex", wire.UnknownRights},
		{startingConfig{Profile: ":" + FullAccess}, "codex", wire.Free},
		{startingConfig{Reviewer: "auto_review"}, "codex", wire.Judged},
		{startingConfig{Reviewer: "auto_review"}, "codex -a never", wire.Confined},
	} {
		if got := c.config.rightsWith(strings.Fields(c.command)); got != c.want {
			t.Errorf("%q with %+v: got %q, want %q", c.command, c.config, got, c.want)
		}
	}
}

func TestALongTurnDoesNotHideAChangeOfPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rollout")
	longTurn := strings.Repeat(`{"type":"response_item","payload":{"output":"`+strings.Repeat("x", 1<<20)+`"}}`+"\n", 3)
	var r rollout
	var file string
	for _, step := range []struct {
		profile string
		want    wire.Rights
	}{
		{`{"type":"managed","file_system":{"type":"restricted"}}`, wire.Confined},
		{`{"type":"disabled"}`, wire.Free},
		{`{"type":"managed","file_system":{"type":"restricted","entries":[{"path":{"type":"special","value":{"kind":"root"}},"access":"read"}]}}`, wire.Confined},
		{`{"type":"managed","file_system":{"type":"restricted","entries":[{"path":{"type":"special","value":{"kind":"root"}},"access":"write"}]}}`, wire.UnknownRights},
		{`{"type":"managed","file_system":{"type":"unrestricted"}}`, wire.UnknownRights},
	} {
		file += `{"type":"turn_context","payload":{"approval_policy":"never","permission_profile":` + step.profile + "}}\n" + longTurn
		testkit.Write(t, path, file)
		r.catchUp(path, time.Now())
		if got := r.permissions.rights(); got != step.want {
			t.Errorf("%s: got %q, want %q", step.profile, got, step.want)
		}
	}
}

func TestATurnKeepsThePermissionsThatItStartedWith(t *testing.T) {
	const (
		freeTurn  = `{"type":"turn_context","payload":{"approval_policy":"never","permission_profile":{"type":"disabled"}}}`
		sandboxOn = `{"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":` +
			`{"approval_policy":"on-request","permission_profile":{"type":"managed","file_system":{"type":"restricted"}}}}}`
		turnEnds = `{"type":"event_msg","payload":{"type":"task_complete"}}`
	)
	longOutput := `{"type":"response_item","payload":{"output":"` + strings.Repeat("x", 3<<20) + `"}}`
	for name, c := range map[string]struct {
		rows []string
		want wire.Rights
	}{
		"with no change":    {[]string{freeTurn}, wire.Free},
		"after a change":    {[]string{freeTurn, sandboxOn}, wire.UnknownRights},
		"in a long turn":    {[]string{freeTurn, longOutput, sandboxOn}, wire.UnknownRights},
		"once it has ended": {[]string{freeTurn, sandboxOn, turnEnds}, wire.Confined},
	} {
		path := filepath.Join(t.TempDir(), "rollout")
		testkit.Write(t, path, strings.Join(c.rows, "\n")+"\n")
		var running thread
		running.Status.Type = "active"
		running.catchUp(path, time.Now())
		if got := running.recordedRights(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
