// Package record holds the two stored records. Their formats are a promise: see docs/formats.md.
package record

import (
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/internal/probe/spell"
)

// Records is both records as one value.
type Records struct {
	Settings
	Rules map[string][]string // by settings file, the rules that setup added
}

// Settings is core-settings.json: what was chosen, what setup turned on, and what it first found.
type Settings struct {
	Unfinished  Operation             `json:"unfinished,omitempty"` // the run under way, or cut short
	Choices     Choices               `json:"choices"`
	Probes      []string              `json:"probes,omitempty"`  // copies of the binary that setup made
	Sockets     []string              `json:"sockets,omitempty"` // where the built-in relay may have listened
	Folders     []string              `json:"folders,omitempty"` // every folder that setup made
	ClaudeFiles map[string]ClaudeFile `json:"claudeFiles"`       // by login folder
	OpenCode    *OpenCode             `json:"openCode,omitempty"`
}

// Operation is a kind of run.
type Operation string

// The kinds of run.
const (
	Setup     Operation = "setup"
	Disable   Operation = "disable"
	Uninstall Operation = "uninstall"
)

// Choices is what the person decided. A re-run starts from it.
type Choices struct {
	Tools          []string `json:"tools"`
	Logins         []string `json:"logins"`         // Claude Code config folders to connect
	DeclinedLogins []string `json:"declinedLogins"` // and those not to offer again
	Probe          string   `json:"probe"`
	ExternalProbe  bool     `json:"externalProbe"`
	Socket         string   `json:"socket"`
	DirectDelivery bool     `json:"directDelivery"`
}

// Speller spells commands for the chosen probe and socket.
func (c Choices) Speller() spell.Speller { return spell.Speller{Probe: c.Probe, Socket: c.Socket} }

// ClaudeFile is what setup found in one login, and what it added besides rules.
type ClaudeFile struct {
	FileExisted   bool   `json:"fileExisted"`
	BackupExisted bool   `json:"backupExisted"`
	FolderExisted bool   `json:"folderExisted"`
	Target        string `json:"target"`             // settings.json with links resolved
	Original      string `json:"original,omitempty"` // SHA-256 of the bytes first found
	Backup        string `json:"backup,omitempty"`   // SHA-256 of the backup that setup made

	Created        bool     `json:"created,omitempty"` // setup made the file, at first or in a repair
	Hooks          []string `json:"hooks,omitempty"`
	Containers     []string `json:"containers,omitempty"` // lists and objects made to hold our entries
	DirectDelivery bool     `json:"directDelivery,omitempty"`
}

// OpenCode is what setup found in OpenCode's plugins folder, and what it put there.
type OpenCode struct {
	Folder               string `json:"folder"` // plugins/
	PluginExisted        bool   `json:"pluginExisted"`
	MarkerExisted        bool   `json:"markerExisted"`
	PluginsFolderExisted bool   `json:"pluginsFolderExisted"`
	Marker               string `json:"marker,omitempty"` // SHA-256 of the marker first found
	MarkerMode           uint32 `json:"markerMode,omitempty"`

	Plugins  []string `json:"plugins,omitempty"`  // SHA-256 of each plugin text that setup wrote
	SetAside bool     `json:"setAside,omitempty"` // a stranger's file waits under the backup name
}

// Originals returns the digests of the saved originals that the record names.
func (s Settings) Originals() map[string]bool {
	digests := map[string]bool{}
	for _, login := range s.ClaudeFiles {
		digests[login.Original] = true
	}
	if s.OpenCode != nil {
		digests[s.OpenCode.Marker] = true
	}
	return digests
}

// Clone returns a copy whose maps and OpenCode entry can be changed. Lists are shared, so
// they are replaced rather than edited.
func (r Records) Clone() Records {
	r.Rules, r.ClaudeFiles = cloneMap(r.Rules), cloneMap(r.ClaudeFiles)
	if r.OpenCode != nil {
		r.OpenCode = new(*r.OpenCode)
	}
	return r
}

func cloneMap[V any](from map[string]V) map[string]V {
	to := make(map[string]V, len(from))
	maps.Copy(to, from)
	return to
}

// Union returns a new list of a's items followed by those of b that it lacks.
func Union(a []string, b ...string) []string {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// Without returns a new list of a's items that are not in b.
func Without(a []string, b ...string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(item string) bool { return slices.Contains(b, item) })
}
