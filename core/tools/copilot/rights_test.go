package copilot

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
)

func TestRightsFollowTheModeAndTheFlags(t *testing.T) {
	for _, c := range []struct {
		mode, flags, allowAll string
		sandboxed, otherHooks bool
		want                  api.Rights
	}{
		{mode: "manual", want: api.Confined},
		{mode: "manual", flags: "--allow-tool shell(git:*) write --deny-tool shell", allowAll: "off", sandboxed: true, want: api.Confined},
		{mode: "manual", flags: "--yolo", want: api.Confined}, // after /allow-all off
		{mode: "manual", flags: "--allow-tool=write,shell"},
		{mode: "manual", flags: "--allow-all-tools"},
		{mode: "manual", allowAll: "1"},
		{mode: "manual", otherHooks: true},
		{mode: "assisted", want: api.Judged},
		{mode: "allow-all", want: api.Free},
		{mode: "allow-all", sandboxed: true},
		{mode: "allow-all", flags: "--sandbox"},
		{mode: "new"},
	} {
		p := permissions{Mode: c.mode, OtherHooks: c.otherHooks}
		if got := p.rights(strings.Fields("copilot "+c.flags), c.allowAll, c.sandboxed); got != c.want {
			t.Errorf("%+v has the rights %q", c, got)
		}
	}
}
