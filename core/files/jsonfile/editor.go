package jsonfile

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
)

const hookTimeout = "10" // in seconds

// revision is the result of reconciling a settings file.
type revision struct {
	edited         edit.JSONText
	text           []byte  // as strict JSON
	ours           []Entry // what setup owns in text
	added, removed []Entry
}

// editor applies an edit to one settings file.
type editor struct {
	doc      *edit.Document
	original *edit.Document // what setup first found; empty if that is not known
	revision
}

// reconcile adds the wanted entries that a file lacks, and removes those of ours that are no
// longer wanted. A wanted entry that is there without being ours is the person's, and stays theirs.
func reconcile(current, original edit.JSONText, ours []Entry, slots []Slot) (revision, error) {
	e := editor{doc: edit.NewDocument(current.Source), original: edit.NewDocument(original.Source)}
	text := []byte(current.Plain)
	unwanted := ofKind(ours, Hook, Rule, Setting)
	for _, slot := range slots {
		present := Texts(text, slot.Kind, slot.Path)
		for _, entry := range slot.wanted() {
			if slices.Contains(ours, entry) && slot.hasFormerIf(text, entry.Text) && e.removeHook(entry) {
				e.removed = append(e.removed, entry)
				present = record.Without(present, entry.Text)
			}
		}
		e.add(slot, record.Without(slot.Want, present...))
		unwanted = record.Without(unwanted, slot.wanted()...)
	}
	for _, entry := range unwanted {
		if e.removeEntry(entry) {
			e.removed = append(e.removed, entry)
		}
	}
	e.prune(ofKind(ours, Container))
	e.ours = record.Union(record.Without(ours, unwanted...), e.added...)
	var err error
	e.edited, err = e.doc.Text()
	e.text = []byte(e.edited.Plain)
	return e.revision, err
}

func (e *editor) add(slot Slot, texts []string) {
	if len(texts) == 0 || slot.Kind == Setting && e.doc.Get(slot.Path).Exists() {
		return
	}
	if slot.Kind == Setting {
		e.addMember(slot.Path, texts[0])
	} else {
		var values []string
		for _, text := range texts {
			values = append(values, slot.element(text))
		}
		e.ensure(slot.Path, "[]")
		e.doc.Append(slot.Path, values...)
	}
	e.added = append(e.added, Entries(slot.Kind, slot.Path, texts...)...)
}

// hasFormerIf reports whether our hook for a command has the slot's FormerIf. Of several hooks with
// that command, ours is the last.
func (s Slot) hasFormerIf(text []byte, command string) bool {
	condition := ""
	for _, group := range gjson.GetBytes(text, s.Path).Array() {
		for _, hook := range group.Get("hooks").Array() {
			if hook.Get("command").Str == command {
				condition = hook.Get("if").Str
			}
		}
	}
	return condition != "" && condition == s.FormerIf
}

// element returns the JSON that holds a rule or a hook in the slot's list.
func (s Slot) element(text string) string {
	if s.Kind == Rule {
		return edit.EncodeJSON(text)
	}
	optional := func(key, value string) string {
		if value == "" {
			return ""
		}
		return fmt.Sprintf("%q:%s,", key, edit.EncodeJSON(value))
	}
	return fmt.Sprintf(`{%s"hooks":[{"type":"command",%s"command":%s,"timeout":%s}]}`,
		optional("matcher", s.Matcher), optional("if", s.If), edit.EncodeJSON(text), hookTimeout)
}

func (e *editor) addMember(path, value string) {
	parent, key := edit.ParentPath(path)
	e.ensure(parent, "{}")
	e.doc.Add(parent, key, value)
}

// ensure adds an empty list or object at path if there is none, and records it as ours.
func (e *editor) ensure(path, empty string) {
	if !e.doc.Get(path).Exists() {
		e.addMember(path, empty)
		e.added = append(e.added, Entry{Kind: Container, Path: path})
	}
}

func (e *editor) removeEntry(entry Entry) bool {
	switch entry.Kind {
	case Hook:
		return e.removeHook(entry)
	case Rule:
		return e.removeLast(entry.Path, func(child edit.Child) bool { return child.Value().Str == entry.Text })
	}
	parent, key := edit.ParentPath(entry.Path)
	return e.removeLast(parent, func(child edit.Child) bool { return child.Key == key && settingText(child.Value()) == entry.Text })
}

// removeHook takes out our hook, and its group unless the person has put a hook of theirs in it.
func (e *editor) removeHook(entry Entry) bool {
	isOurs := func(hook edit.Child) bool { return hook.Value().Get("command").Str == entry.Text }
	for i := range slices.Backward(e.doc.Children(entry.Path)) {
		list := fmt.Sprintf("%s.%d.hooks", entry.Path, i)
		hooks := e.doc.Children(list)
		if !slices.ContainsFunc(hooks, isOurs) {
			continue
		}
		if len(hooks) > 1 {
			return e.removeLast(list, isOurs)
		}
		e.remove(entry.Path, i)
		return true
	}
	return false
}

// removeLast removes one match: setup added one, so any other is the person's.
func (e *editor) removeLast(path string, matches func(edit.Child) bool) bool {
	for i, child := range slices.Backward(e.doc.Children(path)) {
		if matches(child) {
			e.remove(path, i)
			return true
		}
	}
	return false
}

// remove takes out one child. If that empties the list or object, it gets back the spelling that
// setup first found, such as `[ ]`.
func (e *editor) remove(path string, index int) {
	e.doc.Remove(path, index)
	e.doc.Respell(path, e.original.Spelling(path))
}

// prune removes those of the containers that are empty, innermost first.
func (e *editor) prune(containers []Entry) {
	slices.SortFunc(containers, func(a, b Entry) int { return len(b.Path) - len(a.Path) })
	for _, container := range containers {
		if edit.IsEmpty(e.doc.Get(container.Path)) {
			parent, key := edit.ParentPath(container.Path)
			e.removeLast(parent, func(child edit.Child) bool { return child.Key == key })
		}
	}
}
