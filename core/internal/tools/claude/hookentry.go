package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/spell"
)

const (
	sessionHooksPath = "hooks.SessionStart"
	replyHooksPath   = "hooks.PreToolUse"
	hookSeconds      = 10
)

func isReplyHook(command string) bool {
	return strings.Contains(command, " relay "+spell.VerbReplyHook+" ")
}

// listFor returns the path of the list that a hook of ours belongs in.
func listFor(command string) string {
	if isReplyHook(command) {
		return replyHooksPath
	}
	return sessionHooksPath
}

// hookGroup returns the group that holds one hook of ours. The condition is for the reply hook.
func hookGroup(command, condition string) string {
	if isReplyHook(command) {
		return fmt.Sprintf(`{"matcher":"Bash","hooks":[{"type":"command","if":%s,"command":%s,"timeout":%d}]}`,
			splice.String(condition), splice.String(command), hookSeconds)
	}
	return fmt.Sprintf(`{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`, splice.String(command), hookSeconds)
}

// hooksIn lists the commands that stand where a hook of ours would.
func hooksIn(text []byte) []string {
	var commands []string
	for _, list := range []string{sessionHooksPath, replyHooksPath} {
		inList := commandsUnder(gjson.GetBytes(text, list))
		commands = append(commands, slices.DeleteFunc(inList, func(command string) bool { return listFor(command) != list })...)
	}
	return commands
}

// commandsUnder lists the commands in one event's hook groups.
func commandsUnder(groups gjson.Result) []string {
	var commands []string
	for _, group := range groups.Array() {
		for _, hook := range group.Get("hooks").Array() {
			if command := hook.Get("command").Str; command != "" {
				commands = append(commands, command)
			}
		}
	}
	return commands
}
