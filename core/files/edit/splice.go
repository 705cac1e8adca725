package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Document edits JSON text, and leaves every byte outside the edit as it was. The text may have
// comments and trailing commas, and no edit loses a comment. After the first failure, edits do
// nothing, and Text returns the error.
//
// Paths are gjson paths, with "" for the top level. No key along a path may be repeated in its object.
type Document struct {
	text  JSONText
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

// NewDocument starts editing.
func NewDocument(source string) *Document {
	text := ReadJSONText(source)
	if !json.Valid([]byte(text.Plain)) {
		return &Document{err: errors.New("not valid JSON")}
	}
	return &Document{text: text, style: styleOf(withoutComments(text))}
}

// Text returns the edited text.
func (d *Document) Text() (JSONText, error) { return d.text, d.err }

// Get returns the value at path, with spaces for its comments and trailing commas.
func (d *Document) Get(path string) gjson.Result { return get(d.text.Plain, path) }

// Spelling returns the value at path as it is written, or "".
func (d *Document) Spelling(path string) string {
	value := d.Get(path)
	return d.text.Source[value.Index : value.Index+len(value.Raw)]
}

func get(text, path string) gjson.Result {
	if path != "" {
		return gjson.Get(text, path)
	}
	root := gjson.Parse(text)
	root.Raw = strings.TrimRight(root.Raw, jsonSpace)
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
	d.insert(path, '{', []member{{EncodeJSON(key), gjson.Parse(value)}})
}

// Remove takes the child at index out of the list or object at path, with its separator. Any
// comments inside the child take its place.
func (d *Document) Remove(path string, index int) {
	plain, raw := d.Get(path).Raw, d.Spelling(path)
	children := childrenOf(plain)
	if index < 0 || index >= len(children) {
		d.fail("%q has no child %d", path, index)
		return
	}
	child, isLast := children[index], index == len(children)-1
	from, to := 1, len(raw)-1 // the child with the gaps on both sides
	if index > 0 {
		from = children[index-1].end
	}
	if !isLast {
		to = children[index+1].start
	}
	var kept string
	switch left, right := raw[from:child.start], raw[child.end:to]; {
	case raw[from:to] != plain[from:to]:
		inside := ReadJSONText(raw[child.start:child.end]).CommentTexts()
		kept = closeGaps(readGap(left), readGap(right), inside, isLast, d.lineInside(path))
	case index > 0:
		kept = right
	case !isLast:
		kept = left
	}
	d.rewrite(path, raw[:from]+kept+raw[to:], slices.Delete(texts(plain, children), index, index+1))
}

// Respell gives the empty list or object at path another spelling, such as `[ ]`. It does nothing
// if either spelling holds a comment.
func (d *Document) Respell(path, raw string) {
	if old := d.Spelling(path); IsEmpty(gjson.Parse(old)) && IsEmpty(gjson.Parse(raw)) && old[0] == raw[0] {
		d.rewrite(path, raw, nil)
	}
}

// IsEmpty reports whether value is a list or an object with nothing in it.
func IsEmpty(value gjson.Result) bool {
	return value.Type == gjson.JSON && len(strings.TrimLeft(value.Raw[1:], jsonSpace)) == 1
}

// ParentPath splits a path of plain keys into its parent's path and its last key.
func ParentPath(path string) (parent, key string) {
	at := strings.LastIndexByte(path, '.')
	return path[:max(at, 0)], path[at+1:]
}

// EncodeJSON returns a value as JSON on one line, with &, < and > left readable.
func EncodeJSON(value any) string {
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
	raw, children := d.Spelling(path), childrenOf(parent.Raw)
	lastGap := 1
	if len(children) > 0 {
		lastGap = children[len(children)-1].end
	}
	last := readGap(raw[lastGap : len(raw)-1])
	place := d.placeIn(path, len(last.Comments) > 0)
	before, after := last.Source[:place.at]+place.before, place.after+last.Source[place.at:]
	if strings.TrimLeft(last.Source, jsonSpace) != "" {
		before, after = placeInLastGap(place, last, len(children) > 0, d.lineInside(path))
	}
	added := make([]string, len(members))
	for i, member := range members {
		added[i] = d.style.render(member, place.newline)
	}
	edited := raw[:lastGap] + before + strings.Join(added, place.separator) + after + raw[len(raw)-1:]
	d.rewrite(path, edited, append(texts(parent.Raw, children), added...))
}

// placeIn lays out new children for the container at path. An empty one gets a line for each
// child, unless it stands on one line with its own parent or with a comment.
func (d *Document) placeIn(path string, endsInComment bool) placement {
	layout := withoutComments(d.text)
	container := get(layout, path)
	if children := childrenOf(container.Raw); len(children) > 0 {
		return d.style.after(container.Raw, children)
	}
	parent, _ := ParentPath(path)
	openLines := !endsInComment && (path == "" || strings.ContainsAny(get(layout, parent).Raw, "\r\n"))
	place := d.style.inside(container.Raw, indentAt(layout, container.Index), openLines)
	if endsInComment {
		place.at = 0
	}
	return place
}

// lineInside returns a line end, with the indentation for a child of the container at path.
func (d *Document) lineInside(path string) string {
	return d.style.eol + indentAt(d.text.Source, d.Get(path).Index) + d.style.unit
}

// rewrite puts raw at path, then parses the result and checks that it holds exactly the
// intended children there, and every comment that it had.
func (d *Document) rewrite(path, raw string, intended []string) {
	if d.err != nil {
		return
	}
	old, comments := d.Get(path), d.text.CommentTexts()
	d.text = ReadJSONText(d.text.Source[:old.Index] + raw + d.text.Source[old.Index+len(old.Raw):])
	if !json.Valid([]byte(d.text.Plain)) || !slices.Equal(d.text.CommentTexts(), comments) {
		d.fail("editing %q would change other text", path)
	} else if now := d.Get(path).Raw; len(now) != len(raw) || !holds(now, intended) {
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

// holds reports whether the list or object in raw has exactly these children.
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
