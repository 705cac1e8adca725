package core

import (
	"errors"
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Plan is what a run will do, or has done. The preview and the apply use this same value.
type Plan struct {
	Operation record.Operation `json:"operation"`
	Applied   bool             `json:"applied"`
	Found     []tool.Target    `json:"found,omitempty"` // what a setup could connect, as it was ticked
	Grant     *Grant           `json:"grant,omitempty"` // nil unless something is connected afterwards
	Reports   []tool.Report    `json:"reports"`
	Changes   []Change         `json:"changes"`
	Messages  int              `json:"messagesRemoved"`

	// Fault is for tests. If it is set, Apply calls it before each file operation, which fails with its error.
	Fault func(op, path string) error `json:"-"`

	home   home
	goal   goal
	grants []tool.Grant

	steps   []tool.Step // made first, and rolled back on a failure
	cleanup []tool.Step // made once the steps stand, and never rolled back
	// cleanup[erasuresFrom:erasuresTo] deletes messages.
	erasuresFrom, erasuresTo int

	// What Apply does between the steps and the cleanup.
	stopRelay    bool
	sockets      []string // on which the relay to stop may listen
	dropLinks    bool     // log out of the links
	dropMessages bool     // look for messages that arrived after the preview, to delete those too
}

// Probe returns the path of the probe that sessions run once the plan is applied.
func (p *Plan) Probe() string { return p.goal.choices.Probe }

// HasExternalProbe reports whether that probe is Agent Relay's, in which case the built-in relay is not used.
func (p *Plan) HasExternalProbe() bool { return p.goal.choices.ExternalProbe }

// Choices are the answers that setup needs.
type Choices struct {
	Targets []tool.Target
	// Options are the options that apply here. An option that is left out stays as it was detected.
	Options []tool.Option
	// Adopted are the Unowned entries that the person says are ours. The others stay theirs.
	Adopted []tool.Lookalike
}

// SetOption turns an option on or off.
func (c *Choices) SetOption(id string, on bool) {
	c.Options = slices.Clone(c.Options)
	for i := range c.Options {
		if c.Options[i].ID == id {
			c.Options[i].On = on
		}
	}
}

// Removal are the answers that an uninstall needs.
type Removal struct {
	KeepMessages bool
	Lookalikes   []tool.Lookalike // those that the person says are ours
	// Unlinked names a link whose other machine asked for this uninstall, and is removing its own end.
	Unlinked string
}

// goal is what a plan should bring about.
type goal struct {
	operation    record.Operation
	choices      record.Choices        // to record afterwards; an uninstall connects nothing whatever they say
	targets      []tool.Target         // in a setup, as the person left them ticked
	tools        []tool.Tool           // the tools to plan; any other stays as it is
	found        map[string]tool.Found // by tool
	partial      bool                  // some tool is not in tools
	adopted      []tool.Lookalike      // the entries that the person says are ours
	keepMessages bool
	unlinked     string       // as in Removal
	link         *link.Config // to save as part of a setup
}

// Setup plans to connect what is ticked, repair it, and disconnect what is not.
func (s *Survey) Setup(choices Choices) (*Plan, error) { return s.setup(choices, nil) }

// SetupWithLink plans a setup that asks no questions, and also saves this machine's end of a link.
func (s *Survey) SetupWithLink(end link.Config) (*Plan, error) {
	choices, err := s.Choices()
	if err != nil {
		return nil, err
	}
	if s.choices.ExternalProbe {
		return nil, problem.New(s.choices.Probe, errors.New("setup uses this external probe, and links need the built-in relay"),
			"Go back to that with `relay init --built-in-probe`.")
	}
	return s.setup(choices, &end)
}

// setup also saves a link's config, if it is given one.
func (s *Survey) setup(choices Choices, end *link.Config) (*Plan, error) {
	detected, err := s.Choices()
	if err != nil {
		return nil, err
	}
	goal := goal{operation: record.Setup, choices: s.choices, tools: tools.All, found: maps.Clone(s.found), adopted: choices.Adopted, targets: choices.Targets}
	goal.link = end
	goal.choices.Options = map[string]bool{}
	maps.Copy(goal.choices.Options, s.choices.Options)
	for _, option := range slices.Concat(detected.Options, choices.Options) {
		goal.choices.Options[option.ID] = option.On
	}

	goal.choices.Tools = nil
	for _, t := range tools.All {
		id := t.Info().ID
		targets := slices.DeleteFunc(slices.Clone(choices.Targets), func(target tool.Target) bool { return target.Tool != id })
		if slices.ContainsFunc(targets, func(target tool.Target) bool { return target.Ticked }) {
			goal.choices.Tools = append(goal.choices.Tools, id)
		}
		if len(s.found[id].Targets) == 0 { // the caller names what detection did not find
			goal.found[id] = tool.Found{Targets: targets}
		}
	}
	p, err := s.plan(goal)
	if err != nil {
		return nil, err
	}
	p.Found = choices.Targets
	return p, nil
}

// Disable plans to take one tool out and to remember that.
func (s *Survey) Disable(name string) (*Plan, error) {
	t, err := tools.Named(name)
	if err != nil {
		return nil, err
	}
	goal := goal{operation: record.Disable, choices: s.home.Recorded, tools: []tool.Tool{t}, found: s.found, partial: true}
	goal.choices.Tools = record.Without(goal.choices.Tools, t.Info().ID)
	return s.plan(goal)
}

// Uninstall plans to remove everything of ours.
func (s *Survey) Uninstall(removal Removal) (*Plan, error) {
	return s.plan(goal{
		operation: record.Uninstall, choices: s.home.Recorded, tools: tools.All, found: s.found,
		adopted: removal.Lookalikes, keepMessages: removal.KeepMessages, unlinked: removal.Unlinked,
	})
}

func (s *Survey) plan(goal goal) (*Plan, error) {
	if s.home.damage != nil && goal.operation != record.Uninstall {
		return nil, s.home.damage
	}
	p, err := build(s.home, goal)
	if err != nil {
		return nil, err
	}
	p.summarize()
	return p, nil
}
