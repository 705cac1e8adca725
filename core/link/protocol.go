package link

import (
	"fmt"

	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// Protocol numbers what two ends say to each other. They must agree on it.
	Protocol = 1

	// CodeVersion marks two ends that do not.
	CodeVersion = "link_version"
	// CodeCopied marks a record that two machines have.
	CodeCopied = "link_copied"
)

// InUse is the failure of a copy that PlaceOf cannot tell from its original, as on a cloned
// machine. Whichever connects first has the link.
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
