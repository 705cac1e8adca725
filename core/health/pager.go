package health

import "agentrelay.invalid/relay/core/relay"

// checkPager only warns, since messages still pass and a setup can do nothing about it.
func (e *exam) checkPager(failure string) {
	if failure != "" {
		e.Findings.Warn("pager-failed", "", failure, "See what you missed with `relay inbox` and `relay agents`. "+
			"Mend the command with `relay config set notify 'COMMAND'`, from a shell in which it works.")
	}
}

// checkStoppedPager is for a store that no relay has open.
func (e *exam) checkStoppedPager() {
	isSet, failure := relay.InspectPager(e.folder)
	e.checkPager(failure)
	if isSet {
		e.Findings.Warn("pager-stopped", "", "The relay is not running, so the notify command does not run.",
			"It starts with your next session, or now with `relay agents`.")
	}
}
