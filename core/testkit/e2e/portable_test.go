//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
)

// Nobody answers a prompt here, so a reply shows that none appeared.

func TestASendJustAfterTheRulesAreRespelled(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		o := newOffice(t)
		o.mustRelay("init", "--yes", "--tools", "claude")
		o.startClaude(program)
		o.converse("claude-api")
		for _, spelling := range []string{"--portable", "--no-portable"} {
			o.mustRelay("init", "--yes", spelling)
			o.exchange("claude-api", "ping", "pong")
		}
	})
}

// The home's name needs quotes, which the plugin has to spell as the relay does.
func TestPortablePlugins(t *testing.T) {
	setUp := func(o *office, id, file string) {
		o.mustRelay("init", "--yes", "--portable", "--tools", id)
		if strings.Contains(testkit.Read(o.t, filepath.Join(o.home, file)), o.root) {
			o.t.Errorf("%s names this machine's home", file)
		}
	}
	t.Run("opencode", func(t *testing.T) {
		o := newOffice(t)
		openCode := o.setUpOpenCode(openCodeVersion, answerQuestions, shellAsks)
		setUp(o, "opencode", ".config/opencode/plugins/agent-relay.js")
		w := openCode.open("api", "Hello.")
		o.exchange("opencode-api", "ping", "pong")
		o.dm("opencode-api", "append > written")
		w.refusePrompt("opencode-api")
	})
	t.Run("pi", func(t *testing.T) {
		o := newOffice(t)
		setUp(o, "pi", ".pi/agent/extensions/agent-relay.js")
		o.startPi(answerQuestions)
		o.exchange("pi-api", "ping", "pong")
	})
}

// The folder that is connected second holds another machine's rules.
func TestCodexInASecondFolderThatMachinesShare(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	other := filepath.Dir(o.write("work/config.toml", ""))
	usual := o.extraEnv
	o.extraEnv = append(slices.Clone(usual), "CODEX_HOME="+other)
	o.mustRelay("init", "--yes", "--tools", "codex")
	o.extraEnv = usual
	theirs := string(codex.RulesText(grant.Speller{Probe: "/home/other/bin/" + host.ProbeName, Socket: "/home/other/relay.sock"}))
	path := o.write(".codex/"+codex.RulesFileName, theirs)
	o.mustRelay("init", "--yes", "--portable")
	home.startDaemon()
	o.mustRelay("status")
	home.open("codex-api")
	o.exchange("codex-api", "ping", "pong")
	if testkit.Read(t, path) != theirs {
		t.Error("the other machine's rules were changed")
	}
}
