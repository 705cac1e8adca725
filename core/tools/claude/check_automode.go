package claude

import "agentrelay.invalid/relay/core/sys/problem"

// classifiesAllShell returns the source that suspends shell allow rules in auto mode. A project
// has no say in how auto mode decides.
func (st stack) classifiesAllShell() (source, bool) {
	for _, s := range st.only(managed, flag, user) {
		if s.get("autoMode.classifyAllShell") == true {
			return s, true
		}
	}
	return source{}, false
}

func (st stack) disablesAutoMode() bool {
	_, disabled := st.decide("permissions.disableAutoMode")
	_, disabledAtTop := st.decide("disableAutoMode")
	return disabled != nil || disabledAtTop != nil
}

func (st stack) mayStartInAutoMode() bool {
	_, mode := st.decide("permissions.defaultMode")
	return (mode == nil || mode == "auto") && !st.disablesAutoMode()
}

// MayStartInAutoMode reports whether a login's sessions may, as they do unless told otherwise.
func (c *Checker) MayStartInAutoMode(settingsPath string, userSettings []byte) bool {
	sources, _ := c.stack(settingsPath, userSettings)
	return sources.mayStartInAutoMode()
}

// checkAutoMode finds a fault where sessions start in auto mode.
func checkAutoMode(sources stack) []problem.Finding {
	s, on := sources.classifiesAllShell()
	if !on || sources.disablesAutoMode() {
		return nil
	}
	found := s.fault("auto-mode-classifies",
		`"autoMode.classifyAllShell" is on, so in auto mode our rules are suspended, and a classifier may block any read or reply.`,
		`remove "autoMode.classifyAllShell"`)
	if !sources.mayStartInAutoMode() {
		found.Level = problem.Warning
	}
	return []problem.Finding{found}
}
