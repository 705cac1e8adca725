package link

import (
	"fmt"

	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// Protocol is the version of what crosses a link. Both ends must have the same.
	Protocol = 1

	// CodeVersion is the error code for two ends with different versions.
	CodeVersion = "link_version"
	// CodeCopied is the error code for a config that has been copied to a second machine.
	CodeCopied = "link_copied"
	// CodeAbsent is the error code for another machine that is not connected.
	CodeAbsent = "link_absent"
	// CodeFull is the error code for a machine that has no room to store messages.
	CodeFull = "link_full"
)

// InUse is the error for a copied config that FingerprintOf cannot tell from the original, as on a cloned
// machine. Whichever machine connects first has the link, and the other gets this error.
func InUse(name string) error {
	return problem.Coded(CodeCopied, "another machine is connected with this one's key, so one home is a copy of the other",
		"Run `relay link "+name+"` again on the copy, which gives it a key of its own.")
}

// CheckProtocol says which end to upgrade, if the other speaks another protocol.
func CheckProtocol(name string, theirs int) error {
	if theirs == Protocol {
		return nil
	}
	older, where := "older", "on "+name
	if theirs > Protocol {
		older, where = "newer", "on this machine"
	}
	cause := fmt.Sprintf("the relay on %s is %s than this one (protocol %d, against %d)", name, older, theirs, Protocol)
	return problem.Coded(CodeVersion, cause, "Upgrade relay "+where+", and run `relay init` with the new one.")
}
