//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/testkit"
)

func TestLinkOverSSHClaudeAsksCodex(t *testing.T) {
	if !isolated(t) {
		return
	}
	n := newNetwork(t)
	near, far := n.near, n.far
	var codex *codexHome
	n.overThere(func() { codex = far.newCodexHome(followAsCodex) })
	near.write(".claude/settings.json", "{}\n")
	near.mustRelay("link", "box", "--yes")
	n.overThere(func() {
		codex.startDaemon()
		codex.open("codex-api")
	})
	near.startClaude(claudeProgram(t, newestClaude))
	near.until("Codex to be seen from here", func() bool { return near.agent("codex-api@box").Name != "" })
	near.exchange("claude-api", "ask codex-api@box", "pong from codex-api@box")

	n.setWire("down")
	near.until("status to name the cut", func() bool { return strings.Contains(near.relay("status").stdout, "The link is down") })
	near.mustRelay("send", "codex-api@box", "ping", "--as", "alice")
	n.setWire("up")
	if got := near.replyFrom("codex-api@box"); got != "pong" {
		t.Errorf("after the cut, the reply was %q", got)
	}
}

func TestLinkOverSSHLogins(t *testing.T) {
	if !isolated(t) {
		return
	}
	n := newNetwork(t)
	near, far := n.near, n.far
	near.write(".claude/settings.json", "{}\n")
	far.write(".claude/settings.json", "{}\n")
	far.write(".bashrc", `printf 'Welcome'; [ -z "$SSH_AUTH_SOCK" ] || touch "$HOME/agent-was-forwarded"`)
	far.write(".tcshrc", "echo Welcome\n")
	n.shell(`ssh-agent -a "$1" >/dev/null`, filepath.Join(near.temp, "agent"))
	near.extraEnv = append(near.extraEnv, "SSH_AUTH_SOCK="+filepath.Join(near.temp, "agent"))
	near.mustRelay("link", "fish@box", "--dry-run") // fish makes folders of its own at its first start
	found := testkit.Snapshot(t, far.home)
	linkAndUnlink := func(destination string) string {
		t.Helper()
		output := near.mustRelay("link", destination, "--yes")
		near.mustRelay("unlink", "box", "--uninstall-there", "--yes")
		found.Check(t, far.home)
		return output
	}
	for _, shell := range []string{"bash", "fish", "tcsh"} {
		linkAndUnlink(shell + "@box")
	}

	knownHosts := filepath.Join(near.home, ".ssh", "known_hosts")
	known := testkit.Read(t, knownHosts)
	testkit.Write(t, knownHosts, "")
	if got := near.relay("link", "box", "--yes"); got.exit != 1 || !strings.Contains(got.stderr, "never accepts a host key") || testkit.Read(t, knownHosts) != "" {
		t.Errorf("with an unknown host key: %v", got)
	}
	testkit.Write(t, knownHosts, known)

	n.shell(`ssh-keygen -q -p -P '' -N sesame -f "$1"`, n.userKey())
	asked := filepath.Join(near.root, "asked")
	askpass := near.write("../askpass", "#!/bin/sh\necho once >>"+asked+"\necho sesame\n")
	must(t, os.Chmod(askpass, 0o700))
	near.extraEnv = append(near.extraEnv, "SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force")
	if output := linkAndUnlink("box"); !strings.Contains(output, "ssh needed you to log in") || testkit.Read(t, asked) != "once\n" {
		t.Errorf("the passphrase was asked for %q:\n%s", testkit.Read(t, asked), output)
	}
}
