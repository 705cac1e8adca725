// Package plainyaml reads the YAML that settings are commonly written in: mappings, lists and
// scalars, in block or flow style. Anchors, tags and block scalars come out as mere text, so it
// serves only to advise the person, never to grant anything. A YAML library would add 266 KB to the program.
package plainyaml

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	quoteOrComment = lazy(quoted + `|(?:^|\s)#.*`)
	member         = lazy(`^(` + quoted + `|[^"'\[{].*?)\s*:(?:\s+(.*))?$`)
	flowToken      = lazy(quoted + `|[\[\]{},:]|[^\s\[\]{},:](?:[^\[\]{},:]|:[^\s\[\]{},])*`)
)

// Read returns a document as JSON, with the members of each mapping in their order. Every scalar
// but a boolean is a string.
func Read(document string) gjson.Result {
	var r reader
	for text := range strings.Lines(strings.TrimPrefix(document, "\ufeff")) {
		text = quoteOrComment().ReplaceAllStringFunc(text, func(found string) string {
			if strings.HasPrefix(strings.TrimSpace(found), "#") {
				return ""
			}
			return found
		})
		if content := strings.TrimSpace(text); content != "" && content != "---" {
			r.lines = append(r.lines, line{strings.Index(text, content), content})
		}
	}
	return gjson.Parse(r.value(0))
}

type line struct {
	indent int
	text   string
}

func (l line) isItem() bool { return l.text == "-" || strings.HasPrefix(l.text, "- ") }

// reader holds the lines that are left.
type reader struct{ lines []line }

func (r *reader) nextIsAt(indent int) bool { return len(r.lines) > 0 && r.lines[0].indent == indent }

// value reads what the next lines hold, if they are indented at least so far.
func (r *reader) value(indent int) string {
	switch {
	case len(r.lines) == 0 || r.lines[0].indent < indent:
		return "null"
	case r.lines[0].isItem():
		return r.list(r.lines[0].indent)
	case member().MatchString(r.lines[0].text):
		return r.mapping(r.lines[0].indent)
	}
	return r.inline("", indent)
}

func (r *reader) list(indent int) string {
	var items []string
	for r.nextIsAt(indent) && r.lines[0].isItem() {
		// What follows the dash counts as a line of its own, further in.
		first := r.lines[0].text
		if rest := strings.TrimSpace(first[1:]); rest == "" {
			r.lines = r.lines[1:]
		} else {
			r.lines[0] = line{indent + len(first) - len(rest), rest}
		}
		items = append(items, r.value(indent+1))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (r *reader) mapping(indent int) string {
	var members []string
	for r.nextIsAt(indent) {
		parts := member().FindStringSubmatch(r.lines[0].text)
		if parts == nil {
			break
		}
		r.lines = r.lines[1:]
		var value string
		switch {
		case parts[2] != "":
			value = r.inline(parts[2], indent+1)
		case r.nextIsAt(indent) && r.lines[0].isItem():
			value = r.list(indent)
		default:
			value = r.value(indent + 1)
		}
		members = append(members, scalar(parts[1])+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// inline reads a scalar or a flow collection, which begins with text and may go on in further lines.
func (r *reader) inline(text string, indent int) string {
	for ; len(r.lines) > 0 && (r.lines[0].indent >= indent || strings.IndexAny(r.lines[0].text, "]}") == 0); r.lines = r.lines[1:] {
		text = strings.TrimSpace(text + " " + r.lines[0].text)
	}
	if strings.IndexAny(text, "[{") != 0 {
		return scalar(text)
	}
	var flow string
	for _, token := range flowToken().FindAllString(text, -1) {
		switch token {
		case "]", "}":
			flow = strings.TrimSuffix(flow, ",") + token
		case "[", "{", ",", ":":
			flow += token
		default:
			flow += scalar(strings.TrimSpace(token))
		}
	}
	return flow
}

func scalar(text string) string {
	switch lower := strings.ToLower(text); {
	case lower == "true" || lower == "false":
		return lower
	case strings.HasPrefix(text, `"`) && json.Valid([]byte(text)):
		return text
	case len(text) > 1 && text[0] == '\'':
		text = strings.ReplaceAll(text[1:len(text)-1], "''", "'")
	}
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}
