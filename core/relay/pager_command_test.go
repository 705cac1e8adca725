package relay

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func pagerWith(t *testing.T, command string) (p *pager, home string) {
	rig := relaytest.New(t)
	home = t.TempDir()
	rig.Host = host.WithHome(host.Host{}, home)
	p, err := newPager(rig.Host, rig.Folder, rig.Store, rig.Roster, rig.Log)
	testkit.Must(t, err)
	p.timeout = time.Minute
	_, err = p.configure(command, []string{"PATH=/usr/bin:/bin", "DISPLAY=:7", "API_KEY=secret"})
	testkit.Must(t, err)
	return p, home
}

func TestTheCommandGetsTheEventOnStandardInputAlone(t *testing.T) {
	p, home := pagerWith(t, `cat > event; { echo "$0 $*"; env; } > rest`)
	sent := pageEvent{Kind: kindMessage, Text: "$(touch ran) `touch ran`\n'"}
	testkit.Must(t, p.runCommand(t.Context(), p.current(), sent))

	var got pageEvent
	testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(home, "event"))), &got))
	if got != sent {
		t.Errorf("got %+v", got)
	}
	rest := testkit.Read(t, filepath.Join(home, "rest"))
	if !strings.Contains(rest, "DISPLAY=:7") || strings.Contains(rest, "secret") || strings.Contains(rest, "touch") {
		t.Errorf("its arguments and environment:\n%s", rest)
	}
}

func TestAFailedCommandSaysWhy(t *testing.T) {
	p, _ := pagerWith(t, `printf 'no \033[2J bus\n' >&2; exit 7`)
	if err := p.runCommand(t.Context(), p.current(), pageEvent{}); err == nil || err.Error() != `exit status 7: no \x1b[2J bus` {
		t.Errorf("got %v", err)
	}
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	p, _ := pagerWith(t, "sleep 600 | cat")
	p.timeout = 50 * time.Millisecond
	if err := p.runCommand(t.Context(), p.current(), pageEvent{}); err == nil || !strings.Contains(err.Error(), "ended after 50ms") {
		t.Errorf("got %v", err)
	}
}
