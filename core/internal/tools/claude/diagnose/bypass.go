package diagnose

import "agentrelay.invalid/relay/core/internal/finding"

// BypassByDefault names the setting with which a login's sessions start with no prompts. It
// returns a zero Finding if they do not.
func (c *Checker) BypassByDefault(settingsPath string, userSettings []byte) finding.Finding {
	sources, _ := c.stack(settingsPath, userSettings)
	if sources.defaultMode() != Bypass || sources.disablesBypass() {
		return finding.Finding{}
	}
	file, _ := sources.decide("permissions.defaultMode")
	return finding.Finding{Path: file.path, Cause: `"permissions.defaultMode" is "bypassPermissions".`}
}
