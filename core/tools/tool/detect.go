package tool

import (
	"slices"

	"agentrelay.invalid/relay/core/record"
)

// Request is what the command line asked for. A choice that it leaves out stays as recorded.
type Request struct {
	Tools        []string
	ClaudeDirs   []string
	Probe        string
	BuiltInProbe bool // go back from an external probe
	Socket       string
	Options      map[string]bool // by id
}

// StartsTicked reports whether a detected tool is selected before the person changes anything. Only
// a first run selects every tool, so that an upgrade connects none unasked.
func (e Env) StartsTicked(id string, request Request) bool {
	firstRun := !e.SetUp && len(request.Tools) == 0
	return firstRun || slices.Contains(request.Tools, id) || slices.Contains(e.Recorded.Tools, id)
}

// Offer returns an option with On set: from the request if it names the option, and otherwise from
// the record. The default applies only to a new setup, so that an upgrade widens no grant.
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

// Found is the result of detecting one tool.
type Found struct {
	Targets []Target
	Options []Option // those of Info.Options that apply on this machine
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

// Target is one configuration folder of a tool. The person ticks it in the wizard to connect it.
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

// MultiLogin is a tool to which the person can add a folder by hand.
type MultiLogin interface {
	// Login describes a folder that the person names by hand.
	Login(env Env, dir string) (Target, error)
}
