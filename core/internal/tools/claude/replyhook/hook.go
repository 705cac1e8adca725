// Package replyhook is the PreToolUse hook. It allows the commands that the permission rules
// already spell, for the replies that Claude Code's own parser gives up on: long ones, and
// those with unusual spacing or Markdown. It asks about those that the rules cover and the guard
// does not, such as one with a glob.
//
// It is a security boundary, since a hostile message may have dictated the command. Whatever it
// is not sure of gets no answer, which leaves the decision to Claude Code.
package replyhook

import (
	"cmp"
	"path/filepath"
	"strconv"

	"agentrelay.invalid/relay/core/internal/guard"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/inbox"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

var (
	allow = tool.HookDecision("allow", "One Agent Relay command, as its rules spell it.")
	ask   = tool.HookDecision("ask", guard.AskReason)
)

// event is what Claude Code tells the hook.
type event struct {
	Name     string        `json:"hook_event_name"`
	Tool     string        `json:"tool_name"`
	Mode     diagnose.Mode `json:"permission_mode"`
	Subagent string        `json:"agent_id"`
	Dir      string        `json:"cwd"`
	// The model writes these keys, and a struct would also take "Command" for "command".
	Input map[string]any `json:"tool_input"`
}

// Run answers one event. Its arguments are the probe and the socket, as the rules write them.
func Run(run tool.HookRun) {
	defer func() { _ = recover() }() // a crash exits 2, which would block the command

	var e event
	if !run.ReadEvent(&e, guard.MaxEvent) {
		return
	}
	speller, err := guard.ParseArguments(run.Args)
	if err != nil || e.Name != "PreToolUse" || e.Tool != "Bash" {
		return
	}
	if e.Subagent == "" { // one may have a mode of its own
		inbox.NoteMode(run.Host, e.Mode)
	}
	run.Answer(e.answer(run.Host, speller))
}

func (e event) answer(h host.Host, speller spell.Speller) string {
	command, _ := e.Input["command"].(string)
	switch guard.Judge(speller, command) {
	case guard.Literal:
		// Claude Code applies ask and deny rules after the hook, but misses some in the very
		// commands that it cannot parse. So the hook applies them too.
		session, sawFlags := e.session(h)
		if sawFlags && e.Input["dangerouslyDisableSandbox"] != true && !session.Overrules(command, speller.PermissionHook(settings.VerbReplyHook), e.Mode) {
			return allow
		}
	case guard.Ask:
		// Claude Code would show this prompt even in the mode that shows no other.
		if session, _ := e.session(h); e.Mode != diagnose.Bypass && !session.OwnRulesDecide(guard.Calls(speller, command), e.Mode) {
			return ask
		}
	case guard.Unrelated:
	}
	return ""
}

// session reads the settings of the session that ran the hook, and its flags if they can be seen.
func (e event) session(h host.Host) (_ diagnose.Session, sawFlags bool) {
	h.WorkDir = cmp.Or(h.PathFrom("CLAUDE_PROJECT_DIR"), h.Abs(e.Dir))
	login := cmp.Or(h.PathFrom("CLAUDE_CONFIG_DIR"), filepath.Join(h.Home(), ".claude"))
	pid, _ := strconv.Atoi(h.Getenv("CLAUDE_PID")) // 0 is no process
	arguments := peer.Process{PID: pid}.Arguments()
	return diagnose.ReadSession(h, login, arguments), len(arguments) > 0
}
