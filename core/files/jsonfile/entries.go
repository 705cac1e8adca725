package jsonfile

import (
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
)

// Kind is a kind of entry. Records hold these values.
type Kind string

// The kinds of entry.
const (
	Hook      Kind = "hook"      // a command, in a list of {"hooks": [{"command": …}]}
	Rule      Kind = "rule"      // a string in a list
	Setting   Kind = "setting"   // a string, number or boolean as JSON; added only where the key is unset
	Container Kind = "container" // a list or object that was made to hold other entries
)

// Entry is one thing that setup puts in a settings file.
type Entry struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	Text string `json:"text,omitempty"`
}

// Entries returns an entry for each text.
func Entries(kind Kind, path string, texts ...string) (entries []Entry) {
	for _, text := range texts {
		entries = append(entries, Entry{kind, path, text})
	}
	return entries
}

// Texts returns all that a file holds of one kind at a path, whoever put it there.
func Texts(file []byte, kind Kind, path string) (texts []string) {
	value := gjson.GetBytes(file, path)
	switch {
	case kind == Hook:
		return commandsUnder(value)
	case kind == Setting && value.Exists():
		return []string{settingText(value)}
	case kind == Rule:
		for _, rule := range value.Array() {
			texts = append(texts, rule.Str)
		}
	}
	return texts
}

// String is the entry as the person would find it in the file.
func (e Entry) String() string {
	if e.Kind != Setting {
		return e.Text
	}
	_, key := edit.ParentPath(e.Path)
	return edit.EncodeJSON(key) + ": " + e.Text
}

func (e Entry) isIn(file []byte) bool { return slices.Contains(Texts(file, e.Kind, e.Path), e.Text) }

func ofKind(entries []Entry, kinds ...Kind) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !slices.Contains(kinds, e.Kind) })
}

func anyIn(entries []Entry, file []byte) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.isIn(file) })
}

// lines returns the entries as the person would find them in the file. Containers are left out.
func lines(entries []Entry) (all []string) {
	for _, entry := range ofKind(entries, Hook, Rule, Setting) {
		all = append(all, entry.String())
	}
	return all
}

// settingText spells a string with no needless escapes, so that equal values are equal texts.
func settingText(value gjson.Result) string {
	if value.Type == gjson.String {
		return edit.EncodeJSON(value.Str)
	}
	return value.Raw
}

// commandsUnder lists the commands in one event's hook groups.
func commandsUnder(groups gjson.Result) (commands []string) {
	for _, group := range groups.Array() {
		for _, hook := range group.Get("hooks").Array() {
			commands = append(commands, hook.Get("command").Str)
		}
	}
	return commands
}
