package grant

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// MaxCommand is the length in bytes of the longest command that the guard parses. Linux starts no command
// of half this length.
const MaxCommand = 256 << 10

// MaxEvent is how many bytes a hook reads of the JSON event that its tool sends. That is enough for a
// command of MaxCommand bytes, however JSON escapes it.
const MaxEvent = 8 * MaxCommand

// AskReason tells the person why the verdict is Ask.
const AskReason = "Agent Relay allows only one of its commands at a time, in literal words: no variable, glob, pipe or redirection."

// Verdict is what the guard says of a command.
type Verdict string

const (
	// Unrelated is a command that does not name the probe. The tool decides on it as usual.
	Unrelated Verdict = "unrelated"
	// Literal is one granted call of the probe, with nothing that bash or zsh would expand.
	// It may run unprompted, unless a rule of the person's stops it.
	Literal Verdict = "literal"
	// Ask is any other command that names the probe. No rule or hook of ours may allow it.
	Ask Verdict = "ask"
)

// Judge is the guard. It decides, for every tool, whether a shell command may run with no prompt because of
// our grant. Only one call of the probe may, which one of the Speller's rules covers and which is made of
// literal words.
//
// Judge is a security boundary, since a hostile message may have dictated the command. It does not look at
// flags, because the probe refuses any flag that is unknown or repeated.
func Judge(s Speller, command string) Verdict {
	switch {
	case isLiteralCall(s, command):
		return Literal
	case namesProbe(s, command):
		return Ask
	}
	return Unrelated
}

// ProbeCalls takes a command whose verdict is Ask, and returns the simple commands in it that name the
// probe. If the person's own rules allow them all, the command does not depend on our grant, and we need
// not make the tool ask. If the simple commands cannot be worked out, ProbeCalls returns the probe's path
// alone, which only a rule for every call of the probe allows.
func ProbeCalls(s Speller, command string) []string {
	unknown := []string{s.Word(s.Probe)}
	file, readable := parse(command)
	if !readable {
		return unknown
	}
	var calls []string
	for node := range syntax.Preorder(file) {
		if call := simpleCommandText(command, node); namesProbe(s, call) {
			calls = append(calls, call)
		}
		if len(calls) > maxCalls {
			return unknown
		}
	}
	if len(calls) == 0 {
		return unknown
	}
	return calls
}

// simpleCommandText returns the text of a node that is a simple command, with its redirections. For any
// other node it returns "".
func simpleCommandText(command string, node syntax.Node) string {
	statement, isStatement := node.(*syntax.Stmt)
	if !isStatement {
		return ""
	}
	call, simple := statement.Cmd.(*syntax.CallExpr)
	if !simple {
		return ""
	}
	end := call.End().Offset()
	for _, redirection := range statement.Redirs {
		end = max(end, redirection.Word.End().Offset())
	}
	return command[statement.Pos().Offset():end]
}

// maxCalls bounds the size of what ProbeCalls returns, since each call repeats the text of the calls nested
// in it.
const maxCalls = 32

var unquoter = strings.NewReplacer("\\\n", "", `\`, "", "$'", "", `$"`, "", "'", "", `"`, "")

// namesProbe looks for the probe's name and, after it, the word "relay". It drops all quoting
// first, since some tools do so before they match a rule.
func namesProbe(s Speller, text string) bool {
	text = unquoter.Replace(text)
	name := unquoter.Replace(path.Base(s.Probe))
	_, rest, named := strings.Cut(text, name)
	if named && slices.Contains(strings.FieldsFunc(rest, endsWord), "relay") {
		return true
	}
	return strings.Contains(text, "$") && splitByVariables(name).MatchString(text)
}

// splitByVariables matches the probe's name and "relay" with variables between any of their
// letters. Some tools take every variable to be empty when they match a rule.
func splitByVariables(name string) *regexp.Regexp {
	const variable = `\$(?:\{.*\}|[*@#?$!-]|\w*)`
	split := func(word string) string {
		var letters []string
		for _, letter := range word {
			letters = append(letters, regexp.QuoteMeta(string(letter)))
		}
		return strings.Join(letters, "(?:"+variable+")*")
	}
	return regexp.MustCompile("(?s)" + split(name) + `(?:[^\w/.]|` + variable + ")+" + split("relay"))
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || r == '<' || r == '>' || r == '&' }
