package core

import (
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Choices are the answers that setup needs.
type Choices struct {
	Targets []tool.Target
	// Options are those that apply here. One that is left out stays as it was detected.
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

// normalize returns a copy of the request with the tools' ids and absolute paths.
func normalize(h host.Host, given tool.Request) (tool.Request, error) {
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
