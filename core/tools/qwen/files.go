package qwen

import (
	"github.com/tidwall/pretty"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
)

const (
	extensionName  = "agent-relay"
	manifestName   = "extensions/" + extensionName + "/qwen-extension.json"
	manifestHeader = "{\n  \"name\": \"" + extensionName + `"`

	beforeTool   = "PreToolUse"
	beforePrompt = "PermissionRequest"

	shellTool = "run_shell_command"
)

// sessionEvents are the events that runSessionHook needs.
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

// replyHookOnly returns the extension with only the hook that allows our commands.
func replyHookOnly(s grant.Speller) extension {
	return extension{Name: extensionName, Version: "1.0.0", Hooks: map[string][]hookGroup{
		beforePrompt: {commandHook("^"+shellTool+"$", s.PermissionHook(verbReplyHook))},
	}}
}

func manifest(s grant.Speller) []byte {
	e := replyHookOnly(s)
	for _, event := range sessionEvents {
		e.Hooks[event] = append(e.Hooks[event], commandHook("", s.QuietHook(verbSessionHook)))
	}
	return pretty.Pretty([]byte(edit.EncodeJSON(e)))
}
