package diagnose

import "agentrelay.invalid/relay/core/internal/finding"

// classifiesAllShell returns the source that suspends shell allow rules in auto mode. A project
// has no say in how auto mode decides.
func (st stack) classifiesAllShell() (source, bool) {
	for _, s := range st.only(managed, user) {
		if s.get("autoMode.classifyAllShell") == true {
			return s, true
		}
	}
	return source{}, false
}

// checkAutoMode finds a fault where sessions start in auto mode, which they do unless told otherwise.
func checkAutoMode(sources stack) []finding.Finding {
	s, on := sources.classifiesAllShell()
	_, disabled := sources.decide("permissions.disableAutoMode")
	_, disabledAtTop := sources.decide("disableAutoMode")
	if !on || disabled != nil || disabledAtTop != nil {
		return nil
	}
	found := s.fault("auto-mode-classifies",
		`"autoMode.classifyAllShell" is on, so in auto mode our rules are suspended, and a classifier may block any read or reply.`,
		`remove "autoMode.classifyAllShell"`)
	if _, mode := sources.decide("permissions.defaultMode"); mode != nil && mode != "auto" {
		found.Level = finding.Warning
	}
	return []finding.Finding{found}
}
