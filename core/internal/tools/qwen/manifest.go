package qwen

import (
	"github.com/tidwall/pretty"

	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	extensionName  = "agent-relay"
	manifestName   = "extensions/" + extensionName + "/qwen-extension.json"
	manifestHeader = "{\n  \"name\": \"" + extensionName + `"`

	verbSessionHook = ID + "-session-hook"
	verbReplyHook   = ID + "-reply-hook"

	beforeTool   = "PreToolUse"
	beforePrompt = "PermissionRequest"
)

// sessionEvents are those that followSession needs.
var sessionEvents = []string{"SessionStart", "UserPromptSubmit", beforeTool, "Notification", "Stop", "StopFailure", "SessionEnd"}

// extension is the manifest.
type extension struct {
	Name    string                 `json:"name"`
	Version string                 `json:"version"`
	Hooks   map[string][]hookGroup `json:"hooks"`
}

type hookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []hook `json:"hooks"`
}

type hook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

func commandHook(matcher, command string) hookGroup {
	return hookGroup{Matcher: matcher, Hooks: []hook{{Type: "command", Command: command}}}
}

// guardHook runs before each tool that the rules cover. If the probe cannot run, a rule would
// still let the shell expand its arguments. So the hook then asks about every command that a rule
// could match: one that spells --socket, or has a variable that may be hiding it.
func guardHook(s spell.Speller) hookGroup {
	ask := tool.HookDecision("ask", "Agent Relay's probe cannot run. Run relay init --yes, or relay uninstall.")
	withoutProbe := `if tr -d '\\"'\' | grep -E -e '--socket|[$]' >/dev/null; then echo ` + spell.Quote(ask) + "; fi"
	command := s.BareHook(verbReplyHook) + " " + spell.Quote(s.Written(s.Probe)) + " " + spell.Quote(s.Written(s.Socket))
	return commandHook("^(run_shell_command|monitor)$", command+" 2>/dev/null || "+withoutProbe)
}

// guardOnly returns the extension with only the hooks that decide what runs.
func guardOnly(s spell.Speller) extension {
	return extension{Name: extensionName, Version: "1.0.0", Hooks: map[string][]hookGroup{
		beforeTool:   {guardHook(s)},
		beforePrompt: {commandHook("^run_shell_command$", s.PermissionHook(verbReplyHook))},
	}}
}

func manifest(s spell.Speller) []byte {
	e := guardOnly(s)
	for _, event := range sessionEvents {
		e.Hooks[event] = append(e.Hooks[event], commandHook("", s.QuietHook(verbSessionHook)))
	}
	return pretty.Pretty([]byte(splice.Encode(e)))
}
