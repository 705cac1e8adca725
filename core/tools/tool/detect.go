package tool

import (
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// Env is what one tool can see.
type Env struct {
	Host       host.Host
	Folder     host.Folder
	View       *disk.View
	SetUp      bool           // core-settings.json could be read
	Recorded   record.Choices // as the last run left them
	Proposed   record.Choices // the probe and socket that a setup would use now
	CopiedFrom string         // the home that this one is a copy of, until a run records the new place
	State      record.Part    // the tool's own part of the record
}

// EnvOf returns a tool's view of a home that is set up, outside any plan.
func EnvOf(h host.Host, folder host.Folder, stored record.Record, id string) Env {
	if stored.Place.Home != "" { // the spelling that the rules are written in
		h = host.WithHome(h, stored.Place.Home)
	}
	return Env{Host: h, Folder: folder, View: &disk.View{}, SetUp: true, Recorded: stored.Choices, State: stored.Parts[id]}
}

// Speller spells for a file that machines may share: with ~/, if the person chose portable paths.
func (e Env) Speller(choices record.Choices) grant.Speller {
	speller := choices.Speller()
	if choices.Portable() {
		speller.Home = e.Host.Home()
	}
	return speller
}

// Request is what the command line asked for. What it leaves out stays as recorded.
type Request struct {
	Tools        []string
	ClaudeDirs   []string
	Probe        string
	BuiltInProbe bool // go back from an external probe
	Socket       string
	Options      map[string]bool // by id
}

// StartsTicked reports whether a detected tool starts out ticked.
func (e Env) StartsTicked(id string, request Request) bool {
	firstRun := !e.SetUp && len(request.Tools) == 0
	return firstRun || slices.Contains(request.Tools, id) || slices.Contains(e.Recorded.Tools, id)
}

// Offer returns an option as the request sets it, else as recorded. The default holds only for
// a new setup, so that an upgrade widens no grant.
func (e Env) Offer(option Option, request Request, byDefault bool) Option {
	option.On = byDefault
	if e.SetUp {
		option.On = e.Recorded.Options[option.ID]
	}
	if on, named := request.Options[option.ID]; named {
		option.On = on
	}
	return option
}

// Found is what detection found of one tool.
type Found struct {
	Targets []Target
	Options []Option // those that apply here
}

// Paths lists the targets' folders.
func (f Found) Paths() (paths []string) {
	for _, target := range f.Targets {
		paths = append(paths, target.Path)
	}
	return paths
}

// SplitByTick returns the folders of the targets that are ticked, and of the others.
func SplitByTick(targets []Target) (ticked, unticked []string) {
	for _, target := range targets {
		if target.Ticked {
			ticked = record.Union(ticked, target.Path)
		} else {
			unticked = record.Union(unticked, target.Path)
		}
	}
	return ticked, unticked
}

// Target is a folder of a tool that can be ticked.
type Target struct {
	Tool    string   `json:"tool"`
	Title   string   `json:"title"`
	Path    string   `json:"path"`
	State   string   `json:"state,omitempty"` // in a few friendly words, such as "not connected yet"
	Details []string `json:"details,omitempty"`
	Ticked  bool     `json:"ticked"`
	Warning string   `json:"warning,omitempty"` // why a folder named by hand may be the wrong one
}

// Option is a choice that is on or off.
type Option struct {
	ID      string `json:"id"` // also its flags: --ID and --no-ID
	Label   string `json:"label"`
	Meaning string `json:"meaning"`
	On      bool   `json:"on"`

	OnUsage  string `json:"-"` // the flags' help
	OffUsage string `json:"-"`
}

// Lookalike is an entry that only the person can say is ours.
type Lookalike struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Meaning says in a few words what the entry is, where Text is not plain enough.
	Meaning string `json:"meaning,omitempty"`

	tool  string
	claim func(record.Part) record.Part
}

// NewLookalike describes an entry, with the way to record it in the tool's state as ours.
func NewLookalike[S any](tool, path, text string, claim func(*S)) Lookalike {
	return Lookalike{Path: path, Text: text, tool: tool, claim: func(part record.Part) record.Part {
		state := StateOf[S](part)
		claim(&state)
		return record.PartOf(state)
	}}
}

// Claim returns the record with the entry as ours.
func Claim(entry Lookalike, stored record.Record) record.Record {
	if entry.claim == nil {
		return stored
	}
	stored = stored.Clone()
	stored.Parts[entry.tool] = entry.claim(stored.Parts[entry.tool])
	return stored
}
