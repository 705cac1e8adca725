package core

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Survey is what Detect found in a home folder. Its methods in plan.go turn it into a Plan.
type Survey struct {
	home    home
	found   map[string]tool.Found // by tool
	choices record.Choices
	invalid error // why the request cannot be set up; it does not stand in the way of removal
}

// Detect looks at the home folder. It only reads, and starts no program.
func Detect(h host.Host, request tool.Request) (*Survey, error) {
	request, err := normalizeRequest(h, request)
	if err != nil {
		return nil, err
	}
	home, err := openHome(h, tools.All)
	if err != nil {
		return nil, err
	}
	s := &Survey{home: home, found: map[string]tool.Found{}}
	s.choices, s.invalid = home.proposeChoices(request)
	s.home.Proposed = s.choices
	for _, t := range tools.All {
		info := t.Info()
		switch {
		case info.NeedsBuiltIn == "" || !s.choices.ExternalProbe:
			s.found[info.ID] = t.Detect(s.home.envFor(t), request)
		case slices.Contains(request.Tools, info.ID):
			s.invalid = problem.Usage(info.NeedsBuiltIn+", so --tools "+info.ID+" cannot go with --probe",
				"Leave one of them out, or go back with --built-in-probe.")
		}
	}
	s.invalid = cmp.Or(s.invalid, s.checkOffered(request.Options))
	return s, nil
}

// SetUp reports whether setup has run here, even if it did not finish.
func (s *Survey) SetUp() bool { return s.home.SetUp }

// Outdated reports whether a file has changed since detection or planning read it.
func (s *Survey) Outdated() bool { return s.home.View.Changed() != "" }

// Damage returns an error if one of the record's two files is damaged or missing.
func (s *Survey) Damage() error { return s.home.damage }

// Choices returns what was found, ticked as a run with no questions would have it, or the
// reason why setup cannot go ahead.
func (s *Survey) Choices() (Choices, error) {
	if s.invalid != nil {
		return Choices{}, s.invalid
	}
	var choices Choices
	for _, id := range tools.IDs() {
		choices.Targets = append(choices.Targets, s.found[id].Targets...)
		choices.Options = append(choices.Options, s.found[id].Options...)
	}
	return choices, s.home.damage
}

// Login describes a folder that the person names by hand, for the first tool with several logins.
func (s *Survey) Login(dir string) (tool.Target, error) {
	for _, t := range tools.All {
		if logins, ok := t.(tool.MultiLogin); ok {
			return logins.Login(s.home.envFor(t), s.home.Host.Abs(strings.TrimSpace(dir)))
		}
	}
	return tool.Target{}, errors.New("no tool has several logins")
}

// Lookalikes lists what an uninstall cannot decide alone, because a record is missing or damaged.
func (s *Survey) Lookalikes() []tool.Lookalike {
	if s.home.SetUp && s.home.damage == nil {
		return nil
	}
	return s.Unowned()
}

// Unowned lists every entry that resembles ours and that no record accounts for. While the
// record is intact, these entries count as the person's unless the person adopts them.
func (s *Survey) Unowned() []tool.Lookalike {
	var found []tool.Lookalike
	for _, t := range tools.All {
		found = append(found, t.Lookalikes(s.home.envFor(t), s.found[t.Info().ID])...)
	}
	return found
}

// InsideSession reports whether this process runs inside a coding agent's session.
func (s *Survey) InsideSession() bool {
	if len(tools.SessionTokens(s.home.Host)) > 0 {
		return true
	}
	ancestors := slices.Collect(proc.Lineage(os.Getpid()))
	isAncestor := func(session tool.Session) bool {
		return !session.Foreign && slices.Contains(ancestors, session.Process)
	}
	for _, t := range tools.All {
		if finder, ok := t.(tool.Finder); ok && slices.ContainsFunc(finder.Sessions(s.home.envFor(t)), isAncestor) {
			return true
		}
	}
	return false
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

// normalizeRequest returns a copy of the request with the tools' ids and absolute paths.
func normalizeRequest(h host.Host, given tool.Request) (tool.Request, error) {
	request := given
	request.Tools = nil
	request.ClaudeDirs = nil
	request.Options = map[string]bool{}
	for _, name := range given.Tools {
		t, err := tools.Named(name)
		if err != nil {
			return tool.Request{}, err
		}
		request.Tools = append(request.Tools, t.Info().ID)
	}
	for _, dir := range given.ClaudeDirs {
		request.ClaudeDirs = append(request.ClaudeDirs, h.Abs(dir))
	}
	maps.Copy(request.Options, given.Options)
	return request, nil
}
