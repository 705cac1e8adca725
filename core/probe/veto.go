package probe

import (
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// askVetoers refuses a plain command that may have got past one of the person's rules in the tool that runs it.
func (p Probe) askVetoers(args []string) error {
	if !slices.Contains(grant.PlainVerbs(), args[0]) {
		return nil
	}
	installed := func() grant.Speller {
		choices, _ := daemon.Choices(p.folder()) // with no record there is no relay to reach
		return choices.Speller()
	}
	for _, t := range tools.All {
		if vetoer, ok := t.(tool.Vetoer); ok {
			if err := vetoer.Veto(p.Host, installed, args); err != nil {
				return err
			}
		}
	}
	return nil
}
