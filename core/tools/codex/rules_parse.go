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

// RulesFile is what can be told of a rules file without running it.
type RulesFile struct {
	Rules []Rule
	// Computed is the first line that is more than a call with literal arguments, or 0. Such a
	// file may have rules that are not listed.
	Computed int
}

// RulesError is something for which Codex rejects a file.
type RulesError struct {
	Line int
	What string // with none of the file's own text
}

func (e *RulesError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.What) }

var errComputed = errors.New("not a literal")

// parameters are those of prefix_rule, in order.
var parameters = []string{"pattern", "decision", "match", "not_match", "justification"}

// ParseRules reads a file's Starlark. Its error is a *RulesError.
func ParseRules(path string, text []byte) (RulesFile, error) {
	tree, err := (&syntax.FileOptions{}).Parse(path, text, 0)
	if invalid, ok := errors.AsType[syntax.Error](err); ok {
		line := int(invalid.Pos.Line)
		if inWiderDialect(invalid, text) {
			return RulesFile{Computed: line}, nil
		}
		return RulesFile{}, &RulesError{line, "this is not valid Starlark"}
	} else if err != nil {
		return RulesFile{Computed: 1}, nil
	}
	var file RulesFile
	for _, statement := range tree.Stmts {
		line := int(syntax.Start(statement).Line)
		rule, err := ruleOf(statement)
		switch {
		case errors.Is(err, errComputed):
			file.Computed = cmp.Or(file.Computed, line)
		case err != nil:
			return RulesFile{}, &RulesError{line, err.Error()}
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
func ruleOf(statement syntax.Stmt) (Rule, error) {
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		return Rule{}, errComputed
	}
	call, ok := expression.X.(*syntax.CallExpr)
	if !ok {
		return Rule{}, errComputed
	}
	switch nameOf(call.Fn) {
	case "prefix_rule":
		return prefixRule(call.Args)
	case "network_rule", "host_executable":
		return Rule{}, nil
	}
	return Rule{}, errComputed
}

func prefixRule(arguments []syntax.Expr) (Rule, error) {
	rule := Rule{Decision: Allow}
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
			rule.Decision = Decision(decision)
		case !slices.Contains(parameters, name):
			err = errComputed // a later Codex may know it
		}
		if err != nil {
			return Rule{}, err
		}
	}
	switch {
	case len(rule.Pattern) == 0:
		return Rule{}, errors.New("the rule has no pattern")
	case rule.Decision.strictness() == 0:
		return Rule{}, fmt.Errorf("the decision must be %q, %q or %q", Allow, Prompt, Forbidden)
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
