package diagnose

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
)

// Inbound reports the settings that hold or refuse the messages of a session started in the
// host's working folder, given its login's settings file.
func Inbound(h host.Host, settingsPath string) []finding.Finding {
	sources := append(sharedSources(h), load([]string{settingsPath}, user)...)
	return checkInbound(slices.DeleteFunc(sources, func(s source) bool { return s.scope != managed && len(s.mistakes()) > 0 }))
}
