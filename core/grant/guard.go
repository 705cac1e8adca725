package grant

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// This file decides, for every tool, which shell commands may run unprompted on our account:
// one call of the probe that a rule covers, made of literal words.
//
// It is a security boundary, since a hostile message may have dictated the command. It knows no
// flags, because the probe refuses those that are unknown or repeated.

// MaxCommand bounds the parser's work. Linux starts no command of half this length.
const MaxCommand = 256 << 10

// MaxEvent holds a hook's event with the longest command that is allowed, however JSON escapes it.
const MaxEvent = 8 * MaxCommand

// AskReason tells the person why the verdict is Ask.
const AskReason = "Agent Relay allows only one of its commands at a time, in literal words: no variable, glob, pipe or redirection."

// Verdict is what the guard says of a command.
type Verdict string

const (
	// Unrelated is a command that does not name the probe. It is the tool's to decide.
	Unrelated Verdict = "unrelated"
	// Literal is one granted call of the probe, with nothing that bash or zsh would expand.
	// It may run unprompted, unless a rule of the person's stops it.
	Literal Verdict = "literal"
	// Ask is any other command that names the probe. No allow of ours may apply to it.
	Ask Verdict = "ask"
)

// Judge gives the verdict on a command, under the speller's rules.
func Judge(s Speller, command string) Verdict {
	switch {
	case isLiteralCall(s, command):
		return Literal
	case namesProbe(s, command):
		return Ask
	}
	return Unrelated
}

// ProbeCalls returns the simple commands that name the probe in a command whose verdict is Ask. If the
// person's own rules allow them all, the command does not run on our account and needs no prompt.
// Where they cannot be told, it returns the probe alone, which only a rule for all its calls allows.
func ProbeCalls(s Speller, command string) []string {
	unknown := []string{s.Word(s.Probe)}
	file, readable := parse(command)
	if !readable {
		return unknown
	}
	var calls []string
	for node := range syntax.Preorder(file) {
		if call := simpleCommand(command, node); namesProbe(s, call) {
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

// simpleCommand returns the text of a node that is one, with its redirections, or else "".
func simpleCommand(command string, node syntax.Node) string {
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

// maxCalls bounds the answer, in which each nested call repeats the text of those inside it.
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
