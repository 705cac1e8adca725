package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// style is how a document is laid out, so that inserted text can match it.
type style struct {
	eol   string
	unit  string // one level of indentation
	colon string // between a key and its value
	comma string // between children on one line
}

// member is a child to insert. The key is a JSON string, or empty in a list.
type member struct {
	key   string
	value gjson.Result
}

// placement says where new children go in the text after their parent's last child, and what surrounds them.
type placement struct {
	at                       int
	before, separator, after string
	newline                  string // line end and indentation of the children; empty on one line
}

// styleOf works out a document's style from its first line end and its first member.
func styleOf(text string) style {
	found := style{eol: "\n", unit: "  ", colon: ": ", comma: ", "}
	if at := strings.IndexAny(text, "\r\n"); at >= 0 {
		found.eol = text[at : at+1]
		if strings.HasPrefix(text[at:], "\r\n") {
			found.eol = "\r\n"
		}
	}
	root := gjson.Parse(text)
	children := childrenOf(root.Raw)
	if !root.IsObject() || len(children) == 0 {
		return found
	}
	first := children[0]
	if line := lastLine(root.Raw[:first.start]); line != "" {
		found.unit = strings.TrimPrefix(strings.TrimLeft(line, "\r\n"), indentAt(text, root.Index))
	}
	key := root.Raw[first.start : first.end-len(first.raw)]
	if colon := key[strings.LastIndexByte(key, '"')+1:]; !strings.ContainsAny(colon, "\r\n") {
		found.colon = colon
	}
	if found.colon == ":" {
		found.comma = ","
	}
	return found
}

// after places new children behind the existing ones. It copies the layout of the last child that starts a line.
func (s style) after(raw string, children []Child) placement {
	last := len(children) - 1
	gapBefore := func(i int) string {
		if i == 0 {
			return raw[1:children[0].start]
		}
		return raw[children[i-1].end:children[i].start]
	}
	place := placement{separator: s.comma}
	if last > 0 {
		place.separator = gapBefore(last)
	}
	for i := range slices.Backward(children) {
		if line := lastLine(gapBefore(i)); line != "" {
			place.separator, place.newline = line, strings.Replace(line, ",", " ", 1)
			if !strings.Contains(line, ",") { // else the file puts its commas first
				place.separator = "," + line
			}
			break
		}
	}
	place.before = place.separator
	return place
}

// inside places the first children of an empty container whose line has the given indentation.
// The blank text that it held stays.
func (s style) inside(raw, indent string, openLines bool) placement {
	blank := raw[1 : len(raw)-1]
	if !openLines && lastLine(blank) == "" {
		return placement{before: blank, separator: s.comma}
	}
	newline := s.eol + indent + s.unit
	place := placement{before: newline, separator: "," + newline, newline: newline}
	switch {
	case lastLine(blank) != "":
	case strings.HasSuffix(indent, blank):
		place.after = s.eol + strings.TrimSuffix(indent, blank)
	default:
		place.at, place.after = len(blank), s.eol+indent
	}
	return place
}

// render returns a member as text. Its nested lines start with newline and one more level.
func (s style) render(m member, newline string) string {
	text := m.value.Raw
	if children := childrenOf(text); len(children) > 0 {
		inner, separator := "", s.comma
		if newline != "" {
			inner = newline + s.unit
			separator = "," + inner
		}
		parts := make([]string, len(children))
		for i, child := range children {
			nested := member{value: child.Value()}
			if m.value.IsObject() {
				nested.key = EncodeJSON(child.Key)
			}
			parts[i] = s.render(nested, inner)
		}
		text = text[:1] + inner + strings.Join(parts, separator) + newline + text[len(text)-1:]
	}
	if m.key == "" {
		return text
	}
	return m.key + s.colon + text
}

// lastLine returns text from its last line end on, or "" when it has none.
func lastLine(text string) string {
	at := strings.LastIndexAny(text, "\r\n")
	if at < 0 {
		return ""
	}
	if strings.HasSuffix(text[:at+1], "\r\n") {
		at--
	}
	return text[at:]
}

// indentAt returns the indentation of the line that holds offset.
func indentAt(text string, offset int) string {
	line := strings.TrimLeft(cmp.Or(lastLine(text[:offset]), text[:offset]), "\r\n")
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
