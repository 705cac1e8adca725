package gemini

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
)

func TestASessionIsConfinedOnlyIfNoKeyCanFreeIt(t *testing.T) {
	type files = map[string]string
	const locked, project = `{"security": {"disableYoloMode": true}}`, "../api/.gemini/settings.json"
	for name, c := range map[string]struct {
		files files
		flags string
		want  api.Rights
	}{
		"as it comes":             {nil, "", api.UnknownRights},
		"started in YOLO mode":    {nil, "--yolo", api.UnknownRights},
		"YOLO mode disabled":      {files{"settings.json": locked}, "--model=pro --approval-mode auto_edit", api.Confined},
		"enabled by the project":  {files{"settings.json": locked, project: strings.Replace(locked, "true", "false", 1)}, "", api.UnknownRights},
		"a flag that may allow":   {files{"settings.json": locked}, "--allowedTools run_shell_command", api.UnknownRights},
		"a rule for one program":  {files{"settings.json": locked, "policies/a.toml": shellRule(allow, "priority = 1", `commandPrefix = "git"`)}, "", api.Confined},
		"a rule for the shell":    {files{"settings.json": locked, "policies/a.toml": shellRule(allow, "priority = 1", `modes = ["autoEdit"]`)}, "", api.UnknownRights},
		"a setting for the shell": {files{"settings.json": `{"tools": {"allowed": ["ShellTool"]}}`, project: `{"tools": {"allowed": []}, ` + locked[1:]}, "", api.UnknownRights},
	} {
		h := hostWith(t, c.files)
		running := configOf(h, folderOf(h))
		running.arguments = strings.Fields("node --max-old-space-size=4096 gemini " + c.flags)
		if got := running.rights(); got != c.want {
			t.Errorf("%s: the rights are %q, want %q", name, got, c.want)
		}
	}
}
