package probe

import (
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checkVetoes lets each tool.Vetoer refuse a plain command. It is for a tool that may have run the command
// although one of the person's own rules should have stopped it.
func (p invocation) checkVetoes(args []string) error {
	if !slices.Contains(grant.PlainVerbs(), args[0]) {
		return nil
	}
	installed := func() grant.Speller {
		choices, _ := daemon.Choices(p.folder()) // with no record there is no relay to reach
		return choices.Speller()
	}
	for _, t := range tools.All {
		if vetoer, ok := t.(tool.Vetoer); ok {
			if err := vetoer.Veto(p.host, installed, args); err != nil {
				return err
			}
		}
	}
	return nil
}
