package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/plan"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude"
	"agentrelay.invalid/relay/core/internal/tools/opencode"
)

// tools are the coding tools that relay can connect, in the order of its screens.
var tools = []tool.Tool{claude.Tool{}, opencode.Tool{}}

type (
	// Request is what the command line asked for. What it leaves out stays as recorded.
	Request = tool.Request
	// Target is something that can be ticked: a Claude Code login, or OpenCode.
	Target = tool.Target
	// Lookalike is an entry that resembles ours, and that no record accounts for.
	Lookalike = tool.Lookalike
)

// Choices are the answers that setup needs.
type Choices struct {
	Targets        []Target
	DirectDelivery bool
}

// Removal are the answers that an uninstall needs.
type Removal struct {
	KeepMessages bool
	Lookalikes   []Lookalike // those that the person says are ours
}

// Survey is a home folder as it was when looked at.
type Survey struct {
	scene   plan.Scene
	request Request
	choices record.Choices
	invalid error // why the request cannot be set up; it does not stand in the way of removal
}

// Tools lists the names that a Request and Disable accept.
func Tools() []string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.ID()
	}
	return names
}

// Detect looks at the home folder. It only reads, and starts no program.
func Detect(h Host, request Request) (*Survey, error) {
	request.Tools, request.ClaudeDirs = slices.Clone(request.Tools), slices.Clone(request.ClaudeDirs)
	for i, name := range request.Tools {
		var err error
		if request.Tools[i], err = toolID(name); err != nil {
			return nil, err
		}
	}
	for i, dir := range request.ClaudeDirs {
		request.ClaudeDirs[i] = h.Abs(dir)
	}
	scene, err := plan.Open(h)
	if err != nil {
		return nil, err
	}
	s := &Survey{scene: scene, request: request}
	s.choices, s.invalid = scene.Choose(request)
	if s.request.Probe = ""; s.choices.ExternalProbe {
		s.request.Probe = s.choices.Probe
		if slices.Contains(request.Tools, opencode.ID) {
			s.invalid = problem.Usage("an external probe connects OpenCode by itself, so --tools opencode cannot go with --probe",
				"Leave one of them out, or go back with --built-in-probe.")
		}
	}
	return s, nil
}

func toolID(name string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(name))
	if !slices.Contains(Tools(), id) {
		return "", problem.Usage(fmt.Sprintf("unknown tool %q", name), "The tools are "+strings.Join(Tools(), " and ")+".")
	}
	return id, nil
}

// SetUp reports whether setup has run here, to its end or not.
func (s *Survey) SetUp() bool { return s.scene.SetUp }

// Outdated reports whether a file that was looked at has changed since.
func (s *Survey) Outdated() bool { return s.scene.View.Changed() != "" }

// Damage returns the error of a record that is damaged, or missing beside the other.
func (s *Survey) Damage() error { return s.scene.Damage }

// Choices returns what was found, ticked as a run with no questions would have it, or the
// reason why setup cannot go ahead.
func (s *Survey) Choices() (Choices, error) {
	if s.invalid != nil {
		return Choices{}, s.invalid
	}
	choices := Choices{DirectDelivery: s.choices.DirectDelivery}
	for _, t := range tools {
		choices.Targets = append(choices.Targets, t.Detect(s.scene.Scene, s.request)...)
	}
	return choices, s.scene.Damage
}

// Login describes a Claude Code folder that the person names by hand.
func (s *Survey) Login(dir string) (Target, error) {
	dir = s.scene.Host.Abs(strings.TrimSpace(dir))
	if !disk.IsFolder(dir) {
		return Target{}, problem.New(dir, errors.New("no such folder"), "Name the folder that CLAUDE_CONFIG_DIR is set to for that login.")
	}
	return claude.Login(s.scene.Host, dir), nil
}

// Lookalikes lists what an uninstall cannot decide alone, because a record is missing or damaged.
func (s *Survey) Lookalikes() []Lookalike {
	if s.scene.SetUp && s.scene.Damage == nil {
		return nil
	}
	var found []Lookalike
	for _, t := range tools {
		found = append(found, t.Lookalikes(s.scene.Scene)...)
	}
	return found
}

// Setup plans to connect what is ticked, repair it, and disconnect what is not.
func (s *Survey) Setup(choices Choices) (*Plan, error) {
	if s.invalid != nil {
		return nil, s.invalid
	}
	goal := plan.Goal{Operation: record.Setup, Choices: s.choices, Tools: tools}
	goal.Choices.Tools, goal.Choices.DirectDelivery = nil, choices.DirectDelivery
	for _, t := range tools {
		targets := slices.DeleteFunc(slices.Clone(choices.Targets), func(target Target) bool { return target.Tool != t.ID() })
		if slices.ContainsFunc(targets, func(target Target) bool { return target.Ticked }) {
			goal.Choices.Tools = append(goal.Choices.Tools, t.ID())
		}
		t.Remember(s.scene.Scene, targets, &goal.Choices)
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
	id, err := toolID(name)
	if err != nil {
		return nil, err
	}
	at := slices.Index(Tools(), id)
	goal := plan.Goal{Operation: record.Disable, Choices: s.scene.Stored.Choices, Tools: tools[at : at+1], Partial: true}
	goal.Choices.Tools = record.Without(goal.Choices.Tools, id)
	return s.build(goal)
}

// Uninstall plans to remove everything of ours.
func (s *Survey) Uninstall(removal Removal) (*Plan, error) {
	return s.build(plan.Goal{
		Operation: record.Uninstall, Choices: s.scene.Stored.Choices, Tools: tools,
		Claimed: removal.Lookalikes, KeepMessages: removal.KeepMessages,
	})
}

func (s *Survey) build(goal plan.Goal) (*Plan, error) {
	if s.scene.Damage != nil && goal.Operation != record.Uninstall {
		return nil, s.scene.Damage
	}
	built, err := plan.Build(s.scene, goal)
	if err != nil {
		return nil, err
	}
	return describe(built, goal), nil
}
