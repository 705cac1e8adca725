package grant

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// nameCharacters mean nothing to bash or zsh, anywhere in a word.
const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

// isLiteralCall reports whether a command is one call of the probe that starts as a rule does,
// with nothing in it that bash or zsh would expand.
func isLiteralCall(s Speller, command string) bool {
	command = strings.TrimRight(command, "\n")
	if !startsAsARule(s, command) {
		return false
	}
	file, readable := parse(command)
	if !readable || len(file.Stmts) != 1 {
		return false
	}
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !simple || len(call.Args) < wordsInEveryRule {
		return false
	}
	var words []string
	for i, word := range call.Args {
		if i >= wordsInEveryRule && !isLiteral(command, word) {
			return false
		}
		words = append(words, textOfNode(command, word))
	}
	// The words must account for every byte, so that nothing which the parser skips, or reads
	// differently from a shell, can be there: no comment, operator or redirection.
	rest, complete := strings.CutPrefix(command, strings.Join(words, " "))
	return complete && (rest == "" || readsStdin(words) && isHereDocument(rest))
}

func parse(command string) (file *syntax.File, readable bool) {
	if len(command) > MaxCommand || strings.ContainsFunc(command, isRefusedControl) {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	return file, err == nil
}

// wordsInEveryRule counts the words with which every rule begins: PROBE relay VERB --socket SOCKET. A
// command that starts as a rule does has them exactly as the Speller wrote them, so they need no further
// check.
const wordsInEveryRule = 5

// isRefusedControl covers the characters that the parser drops, or that shells use as markers.
func isRefusedControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

func startsAsARule(s Speller, command string) bool {
	rules, _ := s.Rules() // where no rule can be written, nothing is allowed
	return slices.ContainsFunc(rules, func(rule Rule) bool {
		prefix, open := strings.CutSuffix(rule.Pattern(), "*")
		return command == prefix || open && strings.HasPrefix(command, prefix)
	})
}

func readsStdin(words []string) bool {
	at := slices.Index(words, "--body")
	return at >= 0 && at+1 < len(words) && words[at+1] == "-"
}

func isLiteral(command string, word *syntax.Word) bool {
	covered := 0
	for _, part := range word.Parts {
		text := textOfNode(command, part)
		covered += len(text)
		literal := false
		switch part.(type) {
		case *syntax.SglQuoted:
			literal = isQuoted(text, "'", "'")
		case *syntax.DblQuoted:
			literal = isQuoted(dropHarmlessExclamations.Replace(text), `"`, "\"$`\\!")
		case *syntax.Lit:
			literal = isBare(text)
		}
		if !literal {
			return false
		}
	}
	return covered == len(textOfNode(command, word)) // the parser skips a continued line between parts
}

// dropHarmlessExclamations drops each ! that ends a word, since a shell does not expand that one from its
// history.
var dropHarmlessExclamations = strings.NewReplacer("! ", " ", "!\n", "\n", `!"`, `"`)

// isBare reports whether text means itself without quotes. An = must follow a name, because zsh
// expands one at the start of a word or of a value.
func isBare(text string) bool {
	for _, piece := range strings.SplitAfter(strings.ReplaceAll(text, `\'`, "."), "=") {
		piece, assigns := strings.CutSuffix(piece, "=")
		endsInName := strings.TrimRight(piece, nameCharacters) != piece
		if strings.Trim(piece, nameCharacters+"/.,:@+%") != "" || assigns && !endsInName {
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

func textOfNode(command string, node syntax.Node) string {
	return command[node.Pos().Offset():node.End().Offset()]
}
