package codex

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// rulesFile is what can be told of a rules file without running it.
type rulesFile struct {
	Rules []prefixRule
	// Computed is the first line that is more than a call with literal arguments, or 0. Such a
	// file may have rules that are not listed.
	Computed int
}

// rulesError is something for which Codex rejects a file.
type rulesError struct {
	Line int
	What string // with none of the file's own text
}

func (e *rulesError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.What) }

var errComputed = errors.New("not a literal")

// parameters are those of prefix_rule, in order.
var parameters = []string{"pattern", "decision", "match", "not_match", "justification"}

// parseRules reads a file's Starlark. Its error is a *rulesError.
func parseRules(path string, text []byte) (rulesFile, error) {
	tree, err := (&syntax.FileOptions{}).Parse(path, text, 0)
	if invalid, ok := errors.AsType[syntax.Error](err); ok {
		line := int(invalid.Pos.Line)
		if inWiderDialect(invalid, text) {
			return rulesFile{Computed: line}, nil
		}
		return rulesFile{}, &rulesError{line, "this is not valid Starlark"}
	} else if err != nil {
		return rulesFile{Computed: 1}, nil
	}
	var file rulesFile
	for _, statement := range tree.Stmts {
		line := int(syntax.Start(statement).Line)
		rule, err := ruleOf(statement)
		switch {
		case errors.Is(err, errComputed):
			file.Computed = cmp.Or(file.Computed, line)
		case err != nil:
			return rulesFile{}, &rulesError{line, err.Error()}
		case rule.Pattern != nil:
			rule.Path, rule.Line = path, line
			file.Rules = append(file.Rules, rule)
		}
	}
	return file, nil
}

// inWiderDialect reports whether Codex may accept what this parser did not. It also takes
// f-strings, type annotations and more escapes.
func inWiderDialect(invalid syntax.Error, text []byte) bool {
	return strings.Contains(invalid.Msg, "escape") ||
		regexp.MustCompile(`(?m)[\s(\[,=+]f["']|^\s*(def\s|\w+\s*:)`).Match(text)
}

// ruleOf returns the zero Rule for a statement that makes no prefix rule.
func ruleOf(statement syntax.Stmt) (prefixRule, error) {
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		return prefixRule{}, errComputed
	}
	call, ok := expression.X.(*syntax.CallExpr)
	if !ok {
		return prefixRule{}, errComputed
	}
	switch nameOf(call.Fn) {
	case "prefix_rule":
		return parsePrefixRule(call.Args)
	case "network_rule", "host_executable":
		return prefixRule{}, nil
	}
	return prefixRule{}, errComputed
}

func parsePrefixRule(arguments []syntax.Expr) (prefixRule, error) {
	rule := prefixRule{Decision: decisionAllow}
	for position, argument := range arguments {
		name := parameters[min(position, len(parameters)-1)]
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			name, argument = nameOf(named.X), named.Y
		}
		var err error
		switch {
		case name == "pattern":
			rule.Pattern, err = patternOf(argument)
		case name == "decision":
			var decision string
			decision, err = stringOf(argument)
			rule.Decision = ruleDecision(decision)
		case !slices.Contains(parameters, name):
			err = errComputed // a later Codex may know it
		}
		if err != nil {
			return prefixRule{}, err
		}
	}
	switch {
	case len(rule.Pattern) == 0:
		return prefixRule{}, errors.New("the rule has no pattern")
	case rule.Decision.strictness() == 0:
		return prefixRule{}, fmt.Errorf("the decision must be %q, %q or %q", decisionAllow, decisionPrompt, decisionForbidden)
	}
	return rule, nil
}

func patternOf(expression syntax.Expr) ([][]string, error) {
	list, ok := expression.(*syntax.ListExpr)
	if !ok {
		return nil, errComputed
	}
	pattern := make([][]string, len(list.List))
	for i, item := range list.List {
		alternatives := []syntax.Expr{item}
		if inner, ok := item.(*syntax.ListExpr); ok {
			alternatives = inner.List
		}
		for _, alternative := range alternatives {
			word, err := stringOf(alternative)
			if err != nil {
				return nil, err
			}
			pattern[i] = append(pattern[i], word)
		}
	}
	return pattern, nil
}

func stringOf(expression syntax.Expr) (string, error) {
	if literal, ok := expression.(*syntax.Literal); ok && literal.Token == syntax.STRING {
		return literal.Value.(string), nil
	}
	return "", errComputed
}

func nameOf(expression syntax.Expr) string {
	if identifier, ok := expression.(*syntax.Ident); ok {
		return identifier.Name
	}
	return ""
}
