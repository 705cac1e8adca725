// Package splice edits JSON text and leaves every byte outside the edit as it was.
//
// Paths are gjson paths, with "" for the top level. The keys along a path must each stand once.
package splice

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Document is JSON text under edit. After the first failure, edits do nothing and Text reports it.
type Document struct {
	text  string
	style style
	err   error
}

// Child is a list's element or an object's member.
type Child struct {
	Key string // empty in a list

	raw        string // the value's text
	start, end int    // in the parent's text; a member starts at its key
}

// Value parses the child's value.
func (c Child) Value() gjson.Result { return gjson.Parse(c.raw) }

// New starts editing. sjson reports no bad input and may replace it whole, hence the check.
func New(text []byte) *Document {
	if !json.Valid(text) {
		return &Document{err: errors.New("not valid JSON")}
	}
	return &Document{text: string(text), style: styleOf(string(text))}
}

// Text returns the edited text.
func (d *Document) Text() ([]byte, error) { return []byte(d.text), d.err }

// Get returns the value at path.
func (d *Document) Get(path string) gjson.Result {
	if path != "" {
		return gjson.Get(d.text, path)
	}
	root := gjson.Parse(d.text)
	root.Raw = strings.TrimRight(root.Raw, space)
	return root
}

// Children lists what the list or object at path holds, in order, repeated keys included.
func (d *Document) Children(path string) []Child { return childrenOf(d.Get(path).Raw) }

// Append adds JSON values to the end of the list at path.
func (d *Document) Append(path string, values ...string) {
	members := make([]member, len(values))
	for i, value := range values {
		members[i].value = gjson.Parse(value)
	}
	d.insert(path, '[', members)
}

// Add adds a member to the end of the object at path.
func (d *Document) Add(path, key, value string) {
	d.insert(path, '{', []member{{Encode(key), gjson.Parse(value)}})
}

// Remove takes the child at index out of the list or object at path, with its separator.
func (d *Document) Remove(path string, index int) {
	raw := d.Get(path).Raw
	children := childrenOf(raw)
	var from, to int
	switch {
	case index < 0 || index >= len(children):
		d.fail("%q has no child %d", path, index)
		return
	case index > 0:
		from, to = children[index-1].end, children[index].end
	case len(children) > 1:
		from, to = children[0].start, children[1].start
	default:
		from, to = 1, len(raw)-1
	}
	d.rewrite(path, raw[:from]+raw[to:], slices.Delete(texts(raw, children), index, index+1))
}

// Respell gives the empty list or object at path another spelling, such as `[ ]`.
func (d *Document) Respell(path, raw string) {
	if old := d.Get(path); IsEmpty(old) && IsEmpty(gjson.Parse(raw)) && old.Raw[0] == raw[0] {
		d.rewrite(path, raw, nil)
	}
}

// IsEmpty reports whether value is a list or an object with nothing in it.
func IsEmpty(value gjson.Result) bool {
	return value.Type == gjson.JSON && len(strings.TrimLeft(value.Raw[1:], space)) == 1
}

// Parent splits a path of plain keys into its parent's path and its last key.
func Parent(path string) (parent, key string) {
	at := strings.LastIndexByte(path, '.')
	return path[:max(at, 0)], path[at+1:]
}

// Encode returns a value as JSON on one line, with &, < and > left readable.
func Encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is given only strings, numbers and what holds them
	return strings.TrimSuffix(out.String(), "\n")
}

func (d *Document) insert(path string, bracket byte, members []member) {
	parent := d.Get(path)
	if parent.Type != gjson.JSON || parent.Raw[0] != bracket {
		d.fail("%q does not start with %c", path, bracket)
		return
	}
	if len(members) == 0 {
		return
	}
	children := childrenOf(parent.Raw)
	var place placement
	if len(children) > 0 {
		place = d.style.after(parent.Raw, children)
	} else {
		place = d.style.inside(parent.Raw, indentAt(d.text, parent.Index), d.opensLines(path))
	}
	added := make([]string, len(members))
	for i, member := range members {
		added[i] = d.style.render(member, place.newline)
	}
	inserted := place.before + strings.Join(added, place.separator) + place.after
	d.rewrite(path, parent.Raw[:place.at]+inserted+parent.Raw[place.at:], append(texts(parent.Raw, children), added...))
}

// opensLines reports whether an empty container at path should get a line for each child:
// so it should, unless its own parent is written on one line.
func (d *Document) opensLines(path string) bool {
	parent, _ := Parent(path)
	return path == "" || strings.ContainsAny(d.Get(parent).Raw, "\r\n")
}

// rewrite puts raw at path, then parses the result and checks that it holds exactly the
// intended children there, with the text on both sides unchanged.
func (d *Document) rewrite(path, raw string, intended []string) {
	if d.err != nil {
		return
	}
	old := d.Get(path)
	head, tail := d.text[:old.Index], d.text[old.Index+len(old.Raw):]
	if path == "" {
		d.text = head + raw + tail // sjson has no path for the top level
	} else {
		d.text, d.err = sjson.SetRaw(d.text, path, raw)
	}
	if d.err != nil {
		return
	}
	if !json.Valid([]byte(d.text)) || !strings.HasPrefix(d.text, head) || !strings.HasSuffix(d.text, tail) {
		d.fail("editing %q would change other text", path)
	} else if !holds(d.Get(path).Raw, intended) {
		d.fail("editing %q did not give the intended value", path)
	}
}

func (d *Document) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

// eachChild yields the children of a list or an object without holding them all.
func eachChild(raw string) iter.Seq[Child] {
	return func(yield func(Child) bool) {
		parent := gjson.Parse(raw)
		if parent.Type != gjson.JSON {
			return
		}
		parent.ForEach(func(key, value gjson.Result) bool {
			child := Child{raw: value.Raw, start: value.Index, end: value.Index + len(value.Raw)}
			if key.Type == gjson.String {
				child.Key, child.start = key.Str, key.Index
			}
			return yield(child)
		})
	}
}

func childrenOf(raw string) []Child { return slices.Collect(eachChild(raw)) }

func holds(raw string, children []string) bool {
	for child := range eachChild(raw) {
		if len(children) == 0 || children[0] != raw[child.start:child.end] {
			return false
		}
		children = children[1:]
	}
	return len(children) == 0
}

func texts(raw string, children []Child) []string {
	all := make([]string, len(children))
	for i, child := range children {
		all[i] = raw[child.start:child.end]
	}
	return all
}
