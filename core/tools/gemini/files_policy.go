package gemini

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

const policyText = policyHeader + ` Remove it with: relay disable gemini
# It allows the commands of %s,
# on %s, that are made of literal words and that the extension's hook has marked.
# The hook marks none that a deny or ask rule of yours may match.
[[rule]]
toolName = %q
argsPattern = %s
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
`

func policy(s grant.Speller) []byte {
	return fmt.Appendf(nil, policyText, quote(s.Written(s.Probe)), quote(s.Written(s.Socket)), shellTool, quote(pattern(s)))
}

// These match the parts of a shell word in which bash expands nothing, as JSON writes them. Gemini CLI
// loads no pattern that has *, +, ? or { between a ( and the next ). So each * follows a ), and + is \x2b.
const (
	bareCharacter     = `[\w-]=|[\w/.,:@%\x2b-]`
	escapedApostrophe = `\\\\'`
	singleQuoted      = `'([^'"\\\x7f]|\\["\\nt])*'`
	doubleQuoted      = `\\"([^"\\$\x60\x7f]|\\[nt])*\\"`

	literalWords = `( (` + bareCharacter + `|` + escapedApostrophe + `|` + singleQuoted + `|` + doubleQuoted + `)+)*`
)

// pattern matches the arguments of a call, as asMatched writes them. It is safe with no hook, since a
// model can write the mark itself. The call must have no argument but the command and the mark, since
// the probe's veto could not check the person's rules against another. The parts of a longer command are checked
// with no description, so none of those match.
func pattern(s grant.Speller) string {
	literally := func(text string) string {
		quoted := quote(text)
		return regexp.QuoteMeta(quoted[1 : len(quoted)-1])
	}
	return fmt.Sprintf(`^\{\x00"command":"%s relay (%s) --socket %s%s"\x00,\x00"description":"%s"\x00\}$`,
		literally(s.Word(s.Probe)), strings.Join(grant.PlainVerbs(), "|"), literally(s.Word(s.Socket)), literalWords, literally(mark))
}

// asMatched writes a call's arguments as Gemini CLI does for its rules: in JSON, sorted, with a zero byte around each.
func asMatched(arguments map[string]any) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		pairs = append(pairs, "\x00"+quote(name)+":"+quote(arguments[name])+"\x00")
	}
	return "{" + strings.Join(pairs, ",") + "}"
}
