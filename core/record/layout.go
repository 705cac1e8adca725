package record

import (
	"encoding/json"
	"maps"

	"agentrelay.invalid/relay/core/sys/host"
)

// The tools whose parts have fields of their own in the file, which are promised in every version.
// The part of any other tool is under "tools".
const (
	claude   = "claude"
	openCode = "opencode"

	rulesKey = "rules" // the member of Claude Code's part that has a file to itself
)

type header struct {
	Product string `json:"product"`
	Version int    `json:"version"`
}

// settingsFile is core-settings.json.
type settingsFile struct {
	header
	Unfinished Operation   `json:"unfinished,omitempty"`
	Home       string      `json:"home,omitempty"`
	Folder     host.Folder `json:"folder,omitempty"`
	Choices    struct {
		Tools          []string        `json:"tools"`
		Logins         json.RawMessage `json:"logins"`
		DeclinedLogins json.RawMessage `json:"declinedLogins"`
		Probe          string          `json:"probe"`
		ExternalProbe  bool            `json:"externalProbe"`
		Socket         string          `json:"socket"`
		Options        map[string]bool `json:"options,omitempty"`
	} `json:"choices"`
	Probes      []string        `json:"probes,omitempty"`
	Sockets     []string        `json:"sockets,omitempty"`
	Folders     []string        `json:"folders,omitempty"`
	ClaudeFiles json.RawMessage `json:"claudeFiles"`
	OpenCode    json.RawMessage `json:"openCode,omitempty"`
	Tools       map[string]Part `json:"tools,omitempty"`
}

// rulesFile is claude-permission-rules.json.
type rulesFile struct {
	header
	Files json.RawMessage `json:"files"`
}

// fixedField is a member of a tool's part that has a field of its own in the file.
type fixedField struct {
	tool, key string
	value     *json.RawMessage
	empty     string // what the field holds when the part lacks the member
}

func (f *settingsFile) fixedFields() []fixedField {
	return []fixedField{
		{claude, "logins", &f.Choices.Logins, "[]"},
		{claude, "declinedLogins", &f.Choices.DeclinedLogins, "[]"},
		{claude, "claudeFiles", &f.ClaudeFiles, "{}"},
		{openCode, "openCode", &f.OpenCode, ""},
	}
}

func (f *settingsFile) record() Record {
	r := Record{Outdated: f.Version < settingsVersion, Unfinished: f.Unfinished, Probes: f.Probes, Sockets: f.Sockets, Folders: f.Folders, Parts: cloneMap(f.Tools)}
	r.Place = Place{f.Home, f.Folder}
	r.Choices = Choices{
		Tools: f.Choices.Tools, Probe: f.Choices.Probe, ExternalProbe: f.Choices.ExternalProbe, Socket: f.Choices.Socket,
		Options: cloneMap(f.Choices.Options),
	}
	for _, field := range f.fixedFields() {
		if *field.value != nil {
			r = r.withMember(field.tool, field.key, *field.value)
		}
	}
	return r
}

func (r Record) withMember(tool, key string, value json.RawMessage) Record {
	r = r.Clone()
	r.Parts[tool] = cloneMap(r.Parts[tool])
	r.Parts[tool][key] = value
	return r
}

// WithRules returns the record with the content of the rules file.
func (r Record) WithRules(rules json.RawMessage) Record { return r.withMember(claude, rulesKey, rules) }

// file lays the record out in the current version. It is the reverse of settingsFile.record.
func (r Record) file() *settingsFile {
	f := &settingsFile{Unfinished: r.Unfinished, Probes: r.Probes, Sockets: r.Sockets, Folders: r.Folders, Tools: map[string]Part{}}
	f.header = header{Product, settingsVersion}
	f.Choices.Tools = append([]string{}, r.Choices.Tools...) // [] rather than null
	f.Home, f.Folder = r.Place.Home, r.Place.Folder
	f.Choices.Probe = r.Choices.Probe
	f.Choices.ExternalProbe = r.Choices.ExternalProbe
	f.Choices.Socket = r.Choices.Socket
	f.Choices.Options = cloneMap(r.Choices.Options)
	maps.DeleteFunc(f.Choices.Options, func(_ string, on bool) bool { return !on })

	for tool, part := range r.Parts {
		f.Tools[tool] = cloneMap(part)
	}
	for _, field := range f.fixedFields() {
		*field.value = r.member(field.tool, field.key, field.empty)
		delete(f.Tools[field.tool], field.key)
	}
	delete(f.Tools[claude], rulesKey)
	maps.DeleteFunc(f.Tools, func(_ string, part Part) bool { return len(part) == 0 })
	return f
}

// member returns one member of a tool's part, or empty if the part lacks it.
func (r Record) member(tool, key, empty string) json.RawMessage {
	if value := r.Parts[tool][key]; value != nil && string(value) != "null" {
		return value
	}
	return json.RawMessage(empty)
}
