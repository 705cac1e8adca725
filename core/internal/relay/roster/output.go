package roster

import (
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// personOutput is what a person, or a script of theirs, is shown at a time.
var personOutput = tool.Output{Bytes: 50_000}

// Output returns how much of what a command prints reaches the member.
func (m Member) Output() tool.Output {
	if t := tools.ByID(m.Kind); t != nil {
		return t.Info().Output
	}
	return personOutput
}
