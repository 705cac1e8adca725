package qwen

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func TestRulesAndFlagsChangeTheRightsOfAMode(t *testing.T) {
	const allowAll = `{"permissions": {"allow": ["Bash"]}}`
	for _, c := range []struct {
		mode, flags, user, project string
		want                       wire.Rights
	}{
		{mode: defaultMode, user: `{"permissions": {"allow": ["Bash(git *)", "Edit"]}}`, want: wire.Confined},
		{mode: defaultMode, user: allowAll, want: wire.Free},
		{mode: autoEditMode, user: `{"tools": {"allowed": ["run_shell_command(*)"]}}`, want: wire.Free},
		{mode: autoMode, user: allowAll, want: wire.Judged},
		{mode: planMode, user: allowAll, want: wire.Confined},
		{mode: defaultMode, project: allowAll, want: wire.UnknownRights},
		{mode: defaultMode, user: allowAll, project: `{"permissions": {"ask": ["Bash"]}}`, want: wire.UnknownRights},
		{mode: defaultMode, user: `{"hooks": {"PermissionRequest": [{}]}}`, want: wire.UnknownRights},
		{mode: defaultMode, flags: "--allowed-tools edit Shell", want: wire.Free},
		{mode: defaultMode, flags: "--allowed-tools=edit,Bash", want: wire.Free},
		{mode: defaultMode, flags: "--allowed-tools edit --exclude-tools Bash", want: wire.Confined},
	} {
		own := settings{{scope: user, text: []byte(c.user)}, {scope: project, text: []byte(c.project)}}
		if got := rightsIn(c.mode, own, peer.Launch{Arguments: strings.Fields("qwen " + c.flags)}, false); got != c.want {
			t.Errorf("%+v has the rights %q", c, got)
		}
	}
}
