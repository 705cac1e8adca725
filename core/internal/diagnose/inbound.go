package diagnose

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
)

// Inbound reports the settings that hold or refuse the messages of a session started in the
// host's working folder, given its login's settings file.
func Inbound(h host.Host, settingsPath string) []finding.Finding {
	c := &Checker{host: h}
	sources := slices.Concat(c.load([]string{settingsPath}, user), c.load(projectFiles(h), project), c.load(managedFiles(h), managed))
	slices.Reverse(sources)
	return checkInbound(slices.DeleteFunc(sources, func(s source) bool { return s.scope != managed && len(s.mistakes) > 0 }))
}
