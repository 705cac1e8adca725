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

	"agentrelay.invalid/relay/core/internal/guard"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

var (
	allow = tool.HookDecision("allow", "One Agent Relay command, as its rules spell it.")
	ask   = tool.HookDecision("ask", guard.AskReason)
)

// event is what Claude Code tells the hook.
type event struct {
	Name string `json:"hook_event_name"`
	Tool string `json:"tool_name"`
	Mode string `json:"permission_mode"`
	Dir  string `json:"cwd"`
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
	run.Answer(e.answer(speller, e.session(run.Host, speller)))
}

func (e event) answer(speller spell.Speller, session diagnose.Session) string {
	command, _ := e.Input["command"].(string)
	switch guard.Judge(speller, command) {
	case guard.Literal:
		// Claude Code applies ask and deny rules after the hook, but misses some in the very
		// commands that it cannot parse. So the hook applies them too.
		if e.Input["dangerouslyDisableSandbox"] != true && !session.Overrules(command) {
			return allow
		}
	case guard.Ask:
		// Claude Code would show this prompt even in the mode that shows no other.
		if e.Mode != "bypassPermissions" && !session.OwnRulesDecide(guard.Calls(speller, command)) {
			return ask
		}
	case guard.Unrelated:
	}
	return ""
}

func (e event) session(h host.Host, speller spell.Speller) diagnose.Session {
	h.WorkDir = cmp.Or(h.PathFrom("CLAUDE_PROJECT_DIR"), h.Abs(e.Dir))
	login := cmp.Or(h.PathFrom("CLAUDE_CONFIG_DIR"), filepath.Join(h.Home(), ".claude"))
	return diagnose.Session{
		Host: h, SettingsPath: filepath.Join(login, "settings.json"),
		ReplyHook: speller.PermissionHook(settings.VerbReplyHook), AutoMode: e.Mode == "auto",
	}
}
