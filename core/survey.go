package core

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/health"
	"agentrelay.invalid/relay/core/internal/plan"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

type (
	// Request is what the command line asked for. What it leaves out stays as recorded.
	Request = tool.Request
	// Target is something that can be ticked: a login, or a tool's folder.
	Target = tool.Target
	// Option is a choice that is on or off.
	Option = tool.Option
	// Lookalike is an entry that resembles ours, and that no record accounts for.
	Lookalike = tool.Lookalike
)

// Choices are the answers that setup needs.
type Choices struct {
	Targets []Target
	// Options are those that apply here. One that is left out stays as it was detected.
	Options []Option
	// DirectDelivery overrules its entry in Options. SetOption changes both.
	DirectDelivery bool
	// Adopted are the Unowned entries that the person says are ours. The others stay theirs.
	Adopted []Lookalike
}

// SetOption turns an option on or off.
func (c *Choices) SetOption(id string, on bool) {
	c.Options = slices.Clone(c.Options)
	for i := range c.Options {
		if c.Options[i].ID == id {
			c.Options[i].On = on
		}
	}
	if id == record.DirectDelivery {
		c.DirectDelivery = on
	}
}

// Removal are the answers that an uninstall needs.
type Removal struct {
	KeepMessages bool
	Lookalikes   []Lookalike // those that the person says are ours
}

// Survey is a home folder as it was when looked at.
type Survey struct {
	home    plan.Home
	found   map[string]tool.Found // by tool
	choices record.Choices
	invalid error // why the request cannot be set up; it does not stand in the way of removal
}

// Detect looks at the home folder. It only reads, and starts no program.
func Detect(h Host, request Request) (*Survey, error) {
	request, err := normalize(h, request)
	if err != nil {
		return nil, err
	}
	home, err := plan.Open(h, tools.All, health.RelayOf)
	if err != nil {
		return nil, err
	}
	s := &Survey{home: home, found: map[string]tool.Found{}}
	s.choices, s.invalid = home.Choose(request)
	s.home.Proposed = s.choices
	for _, t := range tools.All {
		info := t.Info()
		switch {
		case info.NeedsBuiltIn == "" || !s.choices.ExternalProbe:
			s.found[info.ID] = t.Detect(s.home.For(t), request)
		case slices.Contains(request.Tools, info.ID):
			s.invalid = problem.Usage(info.NeedsBuiltIn+", so --tools "+info.ID+" cannot go with --probe",
				"Leave one of them out, or go back with --built-in-probe.")
		}
	}
	s.invalid = cmp.Or(s.invalid, s.checkOffered(request.Options))
	return s, nil
}

// checkOffered refuses to turn on an option that does not apply.
func (s *Survey) checkOffered(requested map[string]bool) error {
	offered := map[string]bool{}
	for _, found := range s.found {
		for _, option := range found.Options {
			offered[option.ID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(requested)) {
		if requested[id] && !offered[id] {
			return problem.Usage("--"+id+" does not go with the chosen probe", "See `relay init --help`.")
		}
	}
	return nil
}

// normalize returns a copy of the request with the tools' ids, absolute paths and every option in one place.
func normalize(h Host, given Request) (Request, error) {
	request := given
	request.Tools, request.ClaudeDirs, request.Options = nil, nil, map[string]bool{}
	for _, name := range given.Tools {
		t, err := toolNamed(name)
		if err != nil {
			return Request{}, err
		}
		request.Tools = append(request.Tools, t.Info().ID)
	}
	for _, dir := range given.ClaudeDirs {
		request.ClaudeDirs = append(request.ClaudeDirs, h.Abs(dir))
	}
	maps.Copy(request.Options, given.Options)
	if given.DirectDelivery != nil {
		request.Options[record.DirectDelivery] = *given.DirectDelivery
	}
	return request, nil
}

// SetUp reports whether setup has run here, to its end or not.
func (s *Survey) SetUp() bool { return s.home.SetUp }

// Outdated reports whether a file that was looked at has changed since.
func (s *Survey) Outdated() bool { return s.home.View.Changed() != "" }

// Damage returns the error of a record that is damaged, or missing beside the other.
func (s *Survey) Damage() error { return s.home.Damage }

// Choices returns what was found, ticked as a run with no questions would have it, or the
// reason why setup cannot go ahead.
func (s *Survey) Choices() (Choices, error) {
	if s.invalid != nil {
		return Choices{}, s.invalid
	}
	var choices Choices
	for _, id := range Tools() {
		choices.Targets = append(choices.Targets, s.found[id].Targets...)
		choices.Options = append(choices.Options, s.found[id].Options...)
	}
	choices.DirectDelivery = slices.ContainsFunc(choices.Options, func(o Option) bool { return o.ID == record.DirectDelivery && o.On })
	return choices, s.home.Damage
}

// Login describes a folder that the person names by hand, for the first tool with several logins.
func (s *Survey) Login(dir string) (Target, error) {
	for _, t := range tools.All {
		if logins, ok := t.(tool.MultiLogin); ok {
			return logins.Login(s.home.For(t), s.home.Host.Abs(strings.TrimSpace(dir)))
		}
	}
	return Target{}, errors.New("no tool has several logins")
}

// Lookalikes lists what an uninstall cannot decide alone, because a record is missing or damaged.
func (s *Survey) Lookalikes() []Lookalike {
	if s.home.SetUp && s.home.Damage == nil {
		return nil
	}
	return s.Unowned()
}

// Unowned lists every entry that resembles ours and that no record accounts for. With the
// records whole these count as the person's, unless they say otherwise.
func (s *Survey) Unowned() []Lookalike {
	var found []Lookalike
	for _, t := range tools.All {
		found = append(found, t.Lookalikes(s.home.For(t), s.found[t.Info().ID])...)
	}
	return found
}

// Setup plans to connect what is ticked, repair it, and disconnect what is not.
func (s *Survey) Setup(choices Choices) (*Plan, error) {
	detected, err := s.Choices()
	if err != nil {
		return nil, err
	}
	goal := plan.Goal{Operation: record.Setup, Choices: s.choices, Tools: tools.All, Found: maps.Clone(s.found), Claimed: choices.Adopted, Remembered: map[string]record.Part{}}
	goal.Choices.Options = map[string]bool{}
	maps.Copy(goal.Choices.Options, s.choices.Options)
	for _, option := range slices.Concat(detected.Options, choices.Options) {
		goal.Choices.Options[option.ID] = option.On
	}
	goal.Choices.Options[record.DirectDelivery] = choices.DirectDelivery

	goal.Choices.Tools = nil
	for _, t := range tools.All {
		id := t.Info().ID
		targets := slices.DeleteFunc(slices.Clone(choices.Targets), func(target Target) bool { return target.Tool != id })
		if slices.ContainsFunc(targets, func(target Target) bool { return target.Ticked }) {
			goal.Choices.Tools = append(goal.Choices.Tools, id)
		}
		if logins, ok := t.(tool.MultiLogin); ok {
			goal.Remembered[id] = logins.Remember(s.home.For(t), targets)
		}
		if len(s.found[id].Targets) == 0 { // the caller names what detection did not find
			goal.Found[id] = tool.Found{Targets: targets}
		}
	}
	p, err := s.build(goal)
	if err != nil {
		return nil, err
	}
	p.Found = choices.Targets
	return p, nil
}

// Disable plans to take one tool out and to remember that.
func (s *Survey) Disable(name string) (*Plan, error) {
	t, err := toolNamed(name)
	if err != nil {
		return nil, err
	}
	goal := plan.Goal{Operation: record.Disable, Choices: s.home.Recorded, Tools: []tool.Tool{t}, Found: s.found, Partial: true}
	goal.Choices.Tools = record.Without(goal.Choices.Tools, t.Info().ID)
	return s.build(goal)
}

// Uninstall plans to remove everything of ours.
func (s *Survey) Uninstall(removal Removal) (*Plan, error) {
	return s.build(plan.Goal{
		Operation: record.Uninstall, Choices: s.home.Recorded, Tools: tools.All, Found: s.found,
		Claimed: removal.Lookalikes, KeepMessages: removal.KeepMessages,
	})
}

func (s *Survey) build(goal plan.Goal) (*Plan, error) {
	if s.home.Damage != nil && goal.Operation != record.Uninstall {
		return nil, s.home.Damage
	}
	built, err := plan.Build(s.home, goal)
	if err != nil {
		return nil, err
	}
	return describe(built, goal), nil
}
