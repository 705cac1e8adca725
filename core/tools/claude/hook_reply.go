package claude

import (
	"cmp"
	"path/filepath"
	"strconv"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

const allowReason = "One Agent Relay command, as its rules spell it."

// replyHookEvent is what Claude Code tells the hook.
type replyHookEvent struct {
	Name       string         `json:"hook_event_name"`
	Tool       string         `json:"tool_name"`
	Mode       permissionMode `json:"permission_mode"`
	Subagent   string         `json:"agent_id"`
	Dir        string         `json:"cwd"`
	Transcript string         `json:"transcript_path"`
	// The model writes these keys, and a struct would also take "Command" for "command".
	Input map[string]any `json:"tool_input"`
}

// runReplyHook is the PreToolUse hook. Its arguments are the probe and the socket, as the rules write them.
//
// It allows the commands that the permission rules already spell, for the replies that Claude Code's
// own parser gives up on: long ones, and those with unusual spacing or Markdown. It asks about the
// commands that the rules cover and the guard does not, such as one with a glob. It also shows the
// person the start of what is read or sent.
//
// It is a security boundary, since a hostile message may have dictated the command. Whatever it
// is not sure of gets no answer, which leaves the decision to Claude Code.
func runReplyHook(run tool.HookRun) {
	defer func() { _ = recover() }() // a crash exits 2, which would block the command

	var e replyHookEvent
	if !run.ReadEvent(&e, grant.MaxEvent) {
		return
	}
	speller, err := grant.ParseHookArguments(run.Args)
	if err != nil || e.Name != "PreToolUse" || e.Tool != "Bash" {
		return
	}
	if e.Subagent == "" { // a subagent may have a mode of its own
		noteMode(run.Host, e.Mode)
	}
	command, _ := e.Input["command"].(string)
	verdict := grant.Judge(speller, command)
	answer := e.answer(run.Host, speller, command, verdict)
	if verdict == grant.Literal {
		answer = withMessageForPerson(answer, describeCommand(run, speller.Socket, command))
	}
	run.Answer(answer)
}

func (e replyHookEvent) answer(h host.Host, speller grant.Speller, command string, verdict grant.Verdict) string {
	switch verdict {
	case grant.Literal:
		if !isPlainRead(speller, command) && e.mayAllow(h, speller, command) {
			return tool.HookDecision("allow", allowReason)
		}
	case grant.Ask:
		// Claude Code would show this prompt even in the mode that shows no other.
		if session, _ := e.session(h); e.Mode != bypassMode && !session.ownRulesDecide(grant.ProbeCalls(speller, command), e.Mode) {
			return tool.HookDecision("ask", grant.AskReason)
		}
	case grant.Unrelated:
	}
	return ""
}

// mayAllow reports whether our rules would allow a literal command, if Claude Code could match it with them.
// Claude Code applies ask and deny rules after the hook, but misses some in the very commands that it
// cannot parse. So the hook applies them too.
func (e replyHookEvent) mayAllow(h host.Host, speller grant.Speller, command string) bool {
	session, sawFlags := e.session(h)
	return sawFlags && e.Input["dangerouslyDisableSandbox"] != true &&
		!session.overrules(command, speller.PermissionHook(VerbReplyHook), e.Mode) &&
		!usedSkillWithShellHook(e.Transcript, h.Getenv(socketVariable))
}

// session reads the settings of the session that ran the hook, and its flags if they can be seen.
func (e replyHookEvent) session(h host.Host) (_ sessionSettings, sawFlags bool) {
	h.WorkDir = cmp.Or(h.PathFrom("CLAUDE_PROJECT_DIR"), h.Abs(e.Dir))
	login := cmp.Or(h.PathFrom("CLAUDE_CONFIG_DIR"), filepath.Join(h.Home(), ".claude"))
	pid, _ := strconv.Atoi(h.Getenv("CLAUDE_PID")) // 0 is no process
	arguments := proc.Process{PID: pid}.Arguments()
	return readSessionSettings(h, login, arguments), len(arguments) > 0
}
