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

// setup also saves a link's record, if it is given one.
func (s *Survey) setup(choices Choices, linked *link.Config) (*Plan, error) {
	detected, err := s.Choices()
	if err != nil {
		return nil, err
	}
	goal := goal{Operation: record.Setup, Choices: s.choices, Tools: tools.All, Found: maps.Clone(s.found), Claimed: choices.Adopted, Targets: choices.Targets}
	goal.Link = linked
	goal.Choices.Options = map[string]bool{}
	maps.Copy(goal.Choices.Options, s.choices.Options)
	for _, option := range slices.Concat(detected.Options, choices.Options) {
		goal.Choices.Options[option.ID] = option.On
	}

	goal.Choices.Tools = nil
	for _, t := range tools.All {
		id := t.Info().ID
		targets := slices.DeleteFunc(slices.Clone(choices.Targets), func(target tool.Target) bool { return target.Tool != id })
		if slices.ContainsFunc(targets, func(target tool.Target) bool { return target.Ticked }) {
			goal.Choices.Tools = append(goal.Choices.Tools, id)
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
	t, err := tools.Named(name)
	if err != nil {
		return nil, err
	}
	goal := goal{Operation: record.Disable, Choices: s.home.Recorded, Tools: []tool.Tool{t}, Found: s.found, Partial: true}
	goal.Choices.Tools = record.Without(goal.Choices.Tools, t.Info().ID)
	return s.build(goal)
}

// Uninstall plans to remove everything of ours.
func (s *Survey) Uninstall(removal Removal) (*Plan, error) {
	return s.build(goal{
		Operation: record.Uninstall, Choices: s.home.Recorded, Tools: tools.All, Found: s.found,
		Claimed: removal.Lookalikes, KeepMessages: removal.KeepMessages,
	})
}

func (s *Survey) build(goal goal) (*Plan, error) {
	if s.home.Damage != nil && goal.Operation != record.Uninstall {
		return nil, s.home.Damage
	}
	built, err := buildSteps(s.home, goal)
	if err != nil {
		return nil, err
	}
	return describe(built, goal), nil
}
