package replyhook

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay.invalid/relay/core/internal/spell"
)

// maxCommand bounds the parser's work. Linux starts no command of half this length.
const maxCommand = 256 << 10

// nameCharacters mean nothing to bash or zsh, anywhere in a word.
const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

// Allows reports whether a command is one call of the probe that a rule covers, in the spelling
// of the hints, with nothing in it that bash or zsh would expand.
func Allows(s spell.Speller, command string) bool {
	if len(command) > maxCommand || strings.ContainsFunc(command, isRefusedControl) || !startsAsARule(s, command) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !simple || len(call.Args) <= ownWords {
		return false
	}
	var words []string
	for i, word := range call.Args {
		if i >= ownWords && !isLiteral(command, word) {
			return false
		}
		words = append(words, source(command, word))
	}
	// The words must account for every byte, so that nothing which the parser skips, or reads
	// differently from a shell, can be there: no comment, operator or redirection.
	rest, complete := strings.CutPrefix(command, strings.Join(words, " "))
	rest = strings.TrimRight(rest, "\n")
	if !complete || !hasAHintsShape(words) {
		return false
	}
	return rest == "" || slices.Equal(words[len(words)-2:], []string{"--body", "-"}) && isHereDocument(rest)
}

// ownWords are those that every rule spells out: PROBE relay VERB --socket SOCKET.
const ownWords = 5

// isRefusedControl covers the characters that the parser drops, or that shells use as markers.
func isRefusedControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

func startsAsARule(s spell.Speller, command string) bool {
	rules, _ := s.Rules() // where none can be written, nothing is allowed
	return slices.ContainsFunc(rules, func(rule spell.Rule) bool {
		prefix, open := strings.CutSuffix(rule.Pattern(), "*")
		return command == prefix || open && strings.HasPrefix(command, prefix)
	})
}

// hasAHintsShape takes a ref after read, and at most a body after a request's method and path.
func hasAHintsShape(words []string) bool {
	arguments := words[ownWords:]
	if words[2] == spell.VerbRead {
		return len(arguments) == 1
	}
	return len(arguments) == 4 || len(arguments) == 6 && arguments[4] == "--body"
}

func isLiteral(command string, word *syntax.Word) bool {
	for _, part := range word.Parts {
		text := source(command, part)
		literal := false
		switch part.(type) {
		case *syntax.SglQuoted:
			literal = isQuoted(text, "'", "'")
		case *syntax.DblQuoted:
			literal = isQuoted(text, `"`, "\"$`\\!")
		case *syntax.Lit:
			literal = strings.Trim(strings.ReplaceAll(text, `\'`, ""), nameCharacters+"/.") == ""
		}
		if !literal {
			return false
		}
	}
	return true
}

// isQuoted reports whether text stands between two quotes and holds no special character.
func isQuoted(text, quote, special string) bool {
	text, opened := strings.CutPrefix(text, quote)
	text, closed := strings.CutSuffix(text, quote)
	return opened && closed && !strings.ContainsAny(text, special)
}

// isHereDocument reports whether text is one quoted here-document that ends at its last line.
func isHereDocument(text string) bool {
	lines := strings.Split(text, "\n")
	last := len(lines) - 1
	end := lines[last]
	return end != "" && strings.Trim(end, nameCharacters) == "" &&
		lines[0] == " <<'"+end+"'" && slices.Index(lines, end) == last
}

func source(command string, node syntax.Node) string {
	return command[node.Pos().Offset():node.End().Offset()]
}
