package roster

import (
	"cmp"

	"agentrelay.invalid/relay/core/internal/tools"
)

// CannotBeWoken reports whether the member is a session that gets messages only with its next
// prompt or tool result. Of one on another machine, it goes by the tool that is claimed.
func (m *Member) CannotBeWoken() bool {
	its := tools.ByID(cmp.Or(m.Claims, m.Kind))
	return its != nil && its.Info().CannotBeWoken
}
