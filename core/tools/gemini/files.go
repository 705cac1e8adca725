package gemini

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
)

const (
	extensionName = "agent-relay"
	extension     = "extensions/" + extensionName + "/"
	manifestName  = "gemini-extension.json"
	policyFile    = "policies/agent-relay.toml"
	hookName      = "agent-relay"

	jsonHeader   = "{\n  \"name\": \"agent-relay\""
	policyHeader = "# Written by relay."
)

// files are the files that setup writes. The policy is outside the extension, because Gemini CLI
// ignores an allow rule inside one.
var files = []ownfile.File{{
	Name: extension + manifestName, Noun: "extension", Code: "extension", Header: jsonHeader,
	Note: "names the extension that holds the hooks", Text: manifest, AlwaysPortable: true,
}, {
	Name: extension + "hooks/hooks.json", Noun: "hooks file", Code: "hooks", Header: jsonHeader,
	Note: "hands sessions their messages, and marks relay's commands", Text: hooks, AlwaysPortable: true,
}, {
	Name: policyFile, Noun: "policy file", Code: "policy", Header: policyHeader,
	Note: "lets relay's commands run with no prompt, if they are in literal words", Text: policy, AlwaysPortable: true,
}, {
	Name: extension + "GEMINI.md", Noun: "instructions file", Code: "instructions", Header: instructionsHeader,
	Note: "tells the model that you want messages read, acted on and answered", Text: instructions, AlwaysPortable: true,
	Companion: true, Diagnosed: true,
}}

func manifest(s grant.Speller) []byte {
	description := s.Written(s.Probe) + " carries messages between coding sessions."
	return fmt.Appendf(nil, "%s,\n  \"version\": \"1.0.0\",\n  \"description\": %s\n}\n", jsonHeader, quote(description))
}

func hooks(s grant.Speller) []byte {
	const entry = `    %q: [{"matcher": %q, "hooks": [{"name": "` + hookName + `", "type": "command", "command": %s}]}]`
	entries := []string{fmt.Sprintf(entry, "BeforeTool", "^"+shellTool+"$", quote(s.PermissionHook(verbReplyHook)))}
	for _, event := range sessionEvents {
		entries = append(entries, fmt.Sprintf(entry, event.name, "*", quote(s.QuietHook(verbSessionHook))))
	}
	return fmt.Appendf(nil, "%s,\n  \"hooks\": {\n%s\n  }\n}\n", jsonHeader, strings.Join(entries, ",\n"))
}

// quote writes a value as JavaScript's JSON does, which TOML also reads.
func quote(value any) string { return edit.EncodeJSON(value) }
