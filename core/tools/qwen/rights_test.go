package qwen

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestRulesAndFlagsChangeTheRightsOfAMode(t *testing.T) {
	const allowAll = `{"permissions": {"allow": ["Bash"]}}`
	for _, c := range []struct {
		mode                 approvalMode
		flags, user, project string
		want                 api.Rights
	}{
		{mode: defaultMode, user: `{"permissions": {"allow": ["Bash(git *)", "Edit"]}}`, want: api.Confined},
		{mode: defaultMode, user: allowAll, want: api.Free},
		{mode: autoEditMode, user: `{"tools": {"allowed": ["run_shell_command(*)"]}}`, want: api.Free},
		{mode: autoMode, user: allowAll, want: api.Judged},
		{mode: planMode, user: allowAll, want: api.Confined},
		{mode: defaultMode, project: allowAll, want: api.UnknownRights},
		{mode: defaultMode, user: allowAll, project: `{"permissions": {"ask": ["Bash"]}}`, want: api.UnknownRights},
		{mode: defaultMode, user: `{"hooks": {"PermissionRequest": [{}]}}`, want: api.UnknownRights},
		{mode: defaultMode, flags: "--allowed-tools edit Shell", want: api.Free},
		{mode: defaultMode, flags: "--allowed-tools=edit,Bash", want: api.Free},
		{mode: defaultMode, flags: "--allowed-tools edit --exclude-tools Bash", want: api.Confined},
	} {
		own := tool.Layers{{Scope: tool.User, Result: gjson.Parse(c.user)}, {Scope: tool.Project, Result: gjson.Parse(c.project)}}
		if got := rightsIn(c.mode, own, proc.Launch{Arguments: strings.Fields("qwen " + c.flags)}, false); got != c.want {
			t.Errorf("%+v has the rights %q", c, got)
		}
	}
}
