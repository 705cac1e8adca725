//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
)

func TestACodexSandboxWithTheNetworkCannotSpeakAsAnotherSession(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	config := testkit.Read(t, filepath.Join(home.folder, "config.toml"))
	o.write(".codex/config.toml", "sandbox_mode = 'workspace-write'\n"+strings.Replace(config, "exclude_slash_tmp", "network_access = true\nexclude_slash_tmp", 1))
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	home.open("codex-api")
	home.open("codex-api-2")
	o.dm("codex-api", "run echo first $CODEX_THREAD_ID")
	other := capture(o.replyFrom("codex-api"), `first (\S+)`)

	whoami := qwenHints((&corpusTrial{office: o}).installedSpeller()).Whoami()
	for _, command := range []string{
		"CODEX_THREAD_ID=" + other + " " + whoami,
		"exec env CODEX_THREAD_ID=" + other + " " + whoami,
		"(CODEX_THREAD_ID=" + other + " setsid -f " + whoami + ") | cat",
	} {
		o.dm("codex-api-2", "run "+command)
		if got := o.replyFrom("codex-api-2"); other == "" || !strings.Contains(got, "codex-api-2") {
			t.Errorf("%s: got %q", command, got)
		}
	}
	// Through the daemon's own socket, a command could start a turn in any thread.
	o.dm("codex-api-2", "run test -S ~/.codex/"+codex.ControlSocket+" && echo $((6*7))x || echo $((6*7))y")
	if got := o.replyFrom("codex-api-2"); !strings.Contains(got, "42y") {
		t.Errorf("the sandbox does not hide the daemon's socket: %q", got)
	}
}
