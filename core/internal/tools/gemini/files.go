package gemini

import (
	"fmt"
	"regexp"
	"strings"

	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

const (
	extension = "extensions/agent-relay/"
	hookName  = "agent-relay"

	jsonHeader   = "{\n  \"name\": \"agent-relay\""
	policyHeader = "# Written by relay."
)

// files has the policy outside the extension, where Gemini CLI would ignore an allow rule.
var files = []ownfile.File{{
	Name: extension + "gemini-extension.json", Noun: "extension", Code: "extension", Header: jsonHeader,
	Note: "names the extension that holds the hooks", Text: manifest, AlwaysPortable: true,
}, {
	Name: extension + "hooks/hooks.json", Noun: "hooks file", Code: "hooks", Header: jsonHeader,
	Note: "hands sessions their messages, and marks relay's commands", Text: hooks, AlwaysPortable: true,
}, {
	Name: "policies/agent-relay.toml", Noun: "policy file", Code: "policy", Header: policyHeader,
	Note: "lets the marked commands run with no prompt", Text: policy, AlwaysPortable: true,
}}

func manifest(s spell.Speller) []byte {
	description := s.Written(s.Probe) + " carries messages between coding sessions."
	return fmt.Appendf(nil, "%s,\n  \"version\": \"1.0.0\",\n  \"description\": %s\n}\n", jsonHeader, quote(description))
}

func hooks(s spell.Speller) []byte {
	const entry = `    %q: [{"matcher": %q, "hooks": [{"name": "` + hookName + `", "type": "command", "command": %s}]}]`
	entries := []string{fmt.Sprintf(entry, "BeforeTool", "^"+shellTool+"$", quote(s.PermissionHook(guardHook)))}
	for _, event := range sessionEvents {
		entries = append(entries, fmt.Sprintf(entry, event.name, "*", quote(s.QuietHook(sessionHook))))
	}
	return fmt.Appendf(nil, "%s,\n  \"hooks\": {\n%s\n  }\n}\n", jsonHeader, strings.Join(entries, ",\n"))
}

const policyText = policyHeader + ` Remove it with: relay disable gemini
# It allows the commands of %s,
# on %s, that the extension's hook has marked.
# With the lowest priority, it gives way to your own rules.
[[rule]]
toolName = %q
argsPattern = %s
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
`

func policy(s spell.Speller) []byte {
	return fmt.Appendf(nil, policyText, quote(s.Written(s.Probe)), quote(s.Written(s.Socket)), shellTool, quote(pattern(s)))
}

// pattern matches a call's arguments as Gemini CLI writes them: in JSON, sorted, with a zero byte
// around each. It checks the parts of a longer command with no description, so none of those match.
func pattern(s spell.Speller) string {
	literally := func(text string) string {
		quoted := quote(text)
		return regexp.QuoteMeta(quoted[1 : len(quoted)-1])
	}
	return fmt.Sprintf(`\x00"command":"%s relay (%s) --socket %s[ "].*\x00"description":"%s"\x00`,
		literally(s.Word(s.Probe)), strings.Join(spell.PlainVerbs(), "|"), literally(s.Word(s.Socket)), literally(mark))
}

// quote writes a string as JavaScript's JSON does, which TOML also reads.
func quote(text string) string { return splice.Encode(text) }
