//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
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
	unlink := func() {
		t.Helper()
		near.mustRelay("unlink", "box", "--uninstall-there", "--yes")
		found.Check(t, far.home)
		n.forgetLogins()
	}
	for _, shell := range []string{"fish", "tcsh"} {
		near.mustRelay("link", shell+"@box", "--yes")
		unlink()
	}

	knownHosts := near.write(".ssh/known_hosts", "")
	if got := near.relay("link", "box", "--yes"); got.exit != 1 || !strings.Contains(got.stderr, "never accepts a host key") || testkit.Read(t, knownHosts) != "" {
		t.Errorf("with an unknown host key: %v", got)
	}

	n.shell(`ssh-keygen -q -p -P '' -N sesame -f "$1"`, n.userKey())
	link := near.command("link", "box", "--yes")
	terminal := near.atTerminal(link)
	shown := func(text string) {
		near.until(text, func() bool { return strings.Contains(near.journal.String(), text) })
	}
	for _, turn := range [][2]string{{"continue connecting", "yes\n"}, {"Enter passphrase", "sesame\n"}} {
		shown(turn[0])
		_, err := terminal.WriteString(turn[1])
		must(t, err)
	}
	shown("Linked to box")
	shown("ssh needed you to log in")
	must(t, link.Wait())
	unlink() // with no terminal to ask at
}
