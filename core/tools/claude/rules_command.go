package claude

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// BashCommand is the first program call of a shell line, in each spelling that Claude Code tries
// rules against. Redirections and here-documents are no part of it.
type BashCommand struct {
	allowed []spelling // for allow rules
	stopped []spelling // for ask and deny rules, which see through more
}

type spelling struct{ exact, spaced string }

// NewBashCommand prepares a line for matching. One that does not parse is taken as it is written.
func NewBashCommand(line string) BashCommand {
	written, plain := words(line)
	arguments := func(words []string) string { return strings.Join(append([]string{""}, words[1:]...), " ") }
	program := plain[0]
	if strings.Contains(program, " ") { // unquoted, it would read as another program
		program = written[0]
	}
	allowed := spellings(written[0]+arguments(written), program+arguments(written))
	return BashCommand{allowed, append(spellings(
		plain[0]+arguments(plain),
		path.Base(plain[0])+arguments(written),
		path.Base(plain[0])+arguments(plain),
	), allowed...)}
}

func spellings(texts ...string) []spelling {
	var all []spelling
	for _, text := range slices.Compact(texts) {
		all = append(all, spelling{text, singleSpaced(text)})
	}
	return all
}

// words returns the first call's words, as written and with their quoting removed.
func words(line string) (written, plain []string) {
	source := func(node syntax.Node) string { return line[node.Pos().Offset():node.End().Offset()] }
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil {
		syntax.Walk(file, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && written == nil {
				for _, word := range call.Args {
					written, plain = append(written, source(word)), append(plain, unquote(word.Parts, source))
				}
			}
			return written == nil
		})
	}
	if written == nil {
		return []string{line}, []string{line}
	}
	return written, plain
}

func unquote(parts []syntax.WordPart, source func(syntax.Node) string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts, source))
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, func(byte) bool { return true }))
		default:
			text.WriteString(source(part))
		}
	}
	return text.String()
}

// unescape drops the backslash before each character that it applies to.
func unescape(text string, applies func(byte) bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && applies(text[i+1]) {
			i++
		}
		out = append(out, text[i])
	}
	return string(out)
}

func singleSpaced(text string) string {
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\t") {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
}
