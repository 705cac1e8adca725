package codex

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

func TestTheRightsThatAThreadStartsWith(t *testing.T) {
	for _, c := range []struct {
		config  startingConfig
		command string
		want    api.Rights
	}{
		{command: "codex", want: api.Confined},
		{command: "codex -m gpt-5.5 --search -a never", want: api.Confined},
		{command: "codex --search --yolo", want: api.Free},
		{command: "codex resume --dangerously-bypass-approvals-and-sandbox", want: api.Free},
		{command: "codex -sdanger-full-access", want: api.Free},
		{command: "codex -- --yolo", want: api.Confined},
		{command: "codex --approve-for-me", want: api.Judged},
		{command: "", want: api.UnknownRights},
		{startingConfig{Sandbox: fullAccess}, "codex", api.Free},
		{startingConfig{Sandbox: fullAccess}, "codex --sandbox=read-only", api.Confined},
		{startingConfig{Sandbox: fullAccess, Policy: "untrusted"}, "codex", api.UnknownRights},
		{startingConfig{Profile: ":" + fullAccess}, "codex", api.Free},
		{startingConfig{Reviewer: "auto_review"}, "codex", api.Judged},
		{startingConfig{Reviewer: "auto_review"}, "codex -a never", api.Confined},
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
		want    api.Rights
	}{
		{`{"type":"managed","file_system":{"type":"restricted"}}`, api.Confined},
		{`{"type":"disabled"}`, api.Free},
		{`{"type":"managed","file_system":{"type":"restricted","entries":[{"path":{"type":"special","value":{"kind":"root"}},"access":"read"}]}}`, api.Confined},
		{`{"type":"managed","file_system":{"type":"restricted","entries":[{"path":{"type":"special","value":{"kind":"root"}},"access":"write"}]}}`, api.UnknownRights},
		{`{"type":"managed","file_system":{"type":"unrestricted"}}`, api.UnknownRights},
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
		want api.Rights
	}{
		"with no change":    {[]string{freeTurn}, api.Free},
		"after a change":    {[]string{freeTurn, sandboxOn}, api.UnknownRights},
		"in a long turn":    {[]string{freeTurn, longOutput, sandboxOn}, api.UnknownRights},
		"once it has ended": {[]string{freeTurn, sandboxOn, turnEnds}, api.Confined},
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
