package testkit

import (
	"encoding/json"
	"strings"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/files/edit"
)

// Settings generates valid settings files, laid out in the many ways that people and editors do.
func Settings() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		pick := func(label string, from ...string) string { return rapid.SampledFrom(from).Draw(t, label) }
		w := styled{
			t:     t,
			eol:   pick("eol", "\n", "\n", "\r\n", ""),
			unit:  pick("indent", "  ", "    ", "\t", "", "   "),
			colon: pick("colon", ": ", ":", " : "),
		}
		return pick("lead", "", "", "\n", " ") + w.object("", w.topLevel) + pick("tail", "", w.eol, "\n\n", " ")
	})
}

// styled writes JSON in one randomly drawn style.
type styled struct {
	t                *rapid.T
	eol, unit, colon string
}

// A part writes one value at the given indentation.
type part = func(indent string) string

func literal(text string) part { return func(string) string { return text } }

func (w styled) topLevel(indent string) []string {
	rules := func(indent string) string {
		return w.list(indent, literal(`"Bash(a && b > c)"`), literal(`"Read(//srv/\u00e9/**)"`), literal(`"Bash(echo \"]\", {x})"`), literal(`"Bash(ls *)"`))
	}
	hook := func(indent string) string {
		return w.object(indent, func(indent string) []string {
			return w.some(indent, `"matcher"`, literal(`"startup"`), `"hooks"`, func(indent string) string {
				return w.list(indent, literal(`{"type":"command","command":"echo relay <ready>"}`))
			})
		})
	}
	groups := func(indent string) string { return w.list(indent, hook, hook) }
	return w.some(indent,
		`"model"`, literal(`"opus"`), `"model"`, literal(`"Zoë 世界"`), `"a.b|c*"`, literal(`[1.0, 1e3, 12345678901234567890]`),
		`"env"`, literal(`{"TOKEN": "s3cret"}`), `"crossSessionInbound"`, literal(`"hold"`),
		rapid.SampledFrom([]string{`"permissions"`, `"\u0070ermissions"`}).Draw(w.t, "key"), func(indent string) string {
			return w.object(indent, func(indent string) []string { return w.some(indent, `"allow"`, rules, `"deny"`, rules) })
		},
		`"hooks"`, func(indent string) string {
			return w.object(indent, func(indent string) []string { return w.some(indent, `"SessionStart"`, groups, `"Stop"`, groups) })
		},
	)
}

// some writes a random selection of key, value pairs, in a random order.
func (w styled) some(indent string, pairs ...any) (members []string) {
	for i := 0; i < len(pairs); i += 2 {
		if rapid.IntRange(0, 2).Draw(w.t, "present") > 0 {
			members = append(members, pairs[i].(string)+w.colon+pairs[i+1].(part)(indent))
		}
	}
	return rapid.Permutation(members).Draw(w.t, "order")
}

func (w styled) object(indent string, members func(indent string) []string) string {
	return "{" + w.join(indent, members(indent+w.unit)) + "}"
}

func (w styled) list(indent string, from ...part) string {
	var items []string
	for _, item := range from[:rapid.IntRange(0, len(from)).Draw(w.t, "length")] {
		items = append(items, item(indent+w.unit))
	}
	return "[" + w.join(indent, items) + "]"
}

func (w styled) join(indent string, children []string) string {
	inner, outer := w.eol+indent+w.unit, w.eol+indent
	if len(children) == 0 {
		return rapid.SampledFrom([]string{"", "", " ", outer}).Draw(w.t, "blank")
	}
	switch rapid.IntRange(0, 6).Draw(w.t, "layout") {
	case 0:
		return strings.Join(children, ", ")
	case 1:
		return " " + strings.Join(children, inner+", ") + outer
	case 2:
		return inner + strings.Join(children, ","+w.eol+inner) + outer
	}
	return inner + strings.Join(children, ","+inner) + outer
}

// Reformat rewrites settings as Claude Code does: sorted keys, two spaces, no repeated key.
func Reformat(t T, text string, change func(values map[string]any)) string {
	t.Helper()
	values, err := edit.Parse([]byte(text))
	Must(t, err)
	if change != nil {
		change(values)
	}
	data, err := json.MarshalIndent(values, "", "  ")
	Must(t, err)
	return string(data) + "\n"
}

// OnlyInserts reports whether after is before with bytes added, and none changed or removed.
func OnlyInserts(before, after string) bool {
	for i := 0; i < len(after) && before != ""; i++ {
		if after[i] == before[0] {
			before = before[1:]
		}
	}
	return before == ""
}
