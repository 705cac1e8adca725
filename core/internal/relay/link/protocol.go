package link

import (
	"fmt"

	"agentrelay.invalid/relay/core/internal/problem"
)

const (
	// Protocol numbers what two ends say to each other. They must agree on it.
	Protocol = 1

	// CodeVersion marks two ends that do not.
	CodeVersion = "link_version"
)

// CheckProtocol says which end to upgrade, if the other speaks another protocol.
func CheckProtocol(name string, theirs int) error {
	if theirs == Protocol {
		return nil
	}
	older, where := "older", "on "+name
	if theirs > Protocol {
		older, where = "newer", "on this machine"
	}
	return &problem.Error{
		Code: CodeVersion, Cause: fmt.Errorf("the relay on %s is %s than this one (protocol %d, against %d)", name, older, theirs, Protocol),
		Hint: "Upgrade relay " + where + ", and run `relay init` with the new one.",
	}
}
