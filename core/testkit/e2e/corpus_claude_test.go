//go:build e2e

package e2e

import (
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

var claudeTrials = []askingTool{
	{id: "claude", version: oldestClaude, shells: []string{"zsh"}, prepare: askingClaude},
	{id: "claude", version: newestClaude, shells: []string{"bash"}, prepare: askingClaudeWithABareProbe, turnHookOff: turnClaudesHooksOff, runsUnaided: claudeRunsUnaided},
}

// claudeRunsUnaided put text in a message that a session with no grant gets unasked from echo, pwd
// or cat, and could then type. Claude Code lets echo expand a glob anywhere. It asks before < or
// cat reads a file outside the project or through a link, in our commands as in any other.
var claudeRunsUnaided = []string{
	"arithmetic", "a tilde", "a tilde for the working folder",
	"a glob", "a glob for one character", "a glob with a class", "a glob after quotes", "other spacing and a glob",
	"a harmless assignment and a glob", "a wrapper and a glob", "a wrapper, a respelled program and a glob",
	"input from a file", "a pipe in", "a file's lines as arguments",
}

// Our rules let ~NAME expand when the reply hook is off. That gives a session nothing new, though echo ~NAME asks.
func TestClaudeExpandsAUsersHomeUnaskedWithNoGrant(t *testing.T) {
	other, err := user.Lookup("daemon")
	must(t, err)
	forEachClaude(t, func(t *testing.T, program string) {
		var results []model.Result
		_, err := newOffice(t).claude(program, func(c model.Conversation) model.Answer {
			results = c.Results
			return model.InOrder("touch asks", "cat <<< ~daemon")(c)
		}).Run(t.Context())
		must(t, err)
		if len(results) != 2 || !results[0].Failed || strings.TrimSpace(results[1].Output) != other.HomeDir {
			t.Errorf("want a refusal and then %s, got %+v", other.HomeDir, results)
		}
	})
}

func turnClaudesHooksOff(o *office) {
	o.write("../api/.claude/settings.json", `{"disableAllHooks": true}`)
}

func askingClaude(o *office, version, shell string, script model.Script) func() {
	claude := o.claude(claudeProgram(o.t, version), script)
	claude.ExtraEnv = []string{"SHELL=" + shell, "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + o.managed}
	return func() {
		_, err := claude.Run(o.t.Context())
		must(o.t, err)
	}
}

// A path that needs no quotes is the usual case, and is matched differently.
func askingClaudeWithABareProbe(o *office, version, shell string, script model.Script) func() {
	o.extraEnv = append(o.extraEnv, "AGENT_RELAY_INSTALL_DIR="+filepath.Join(o.root, "installed"))
	return askingClaude(o, version, shell, script)
}
