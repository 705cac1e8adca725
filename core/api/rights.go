package api

// Rights is what a session can do without asking its person.
type Rights string

// The classes of rights.
const (
	// UnknownRights is for a session whose tool does not show its mode. It takes the safe side:
	// confined as a sender, and free as a receiver.
	UnknownRights Rights = ""
	// Confined sessions ask before commands, or run them in a sandbox that they must ask to leave.
	Confined Rights = "confined"
	// Judged sessions ask no person, but a model decides on each command, as in an auto mode.
	Judged Rights = "judged"
	// Free sessions run commands unasked, outside any sandbox.
	Free Rights = "free"
)

// Known validates rights that a plugin or another machine reported. Any other value becomes UnknownRights.
func (r Rights) Known() Rights {
	if r == Confined || r == Judged || r == Free {
		return r
	}
	return UnknownRights
}

// Covers reports whether a sender with these rights gains nothing by prompting a receiver.
func (r Rights) Covers(receiver Rights) bool {
	return r == Free || receiver == Confined || r == Judged && receiver == Judged
}

// Shortfall says in a sentence why a sender's rights do not cover a receiver's.
func (r Rights) Shortfall(senderName string, receiver Rights, receiverName string) string {
	has := map[Rights]string{
		Free:          "runs commands without asking",
		Judged:        "runs commands without asking a person, in its auto mode",
		UnknownRights: "may run commands without asking (relay cannot see its mode)",
	}[receiver]
	lacks := map[Rights]string{
		Confined:      "must ask or stay in its sandbox",
		Judged:        "has each of its own commands checked",
		UnknownRights: "is not known to have that right",
	}[r]
	return "@" + receiverName + " " + has + ", and @" + senderName + " " + lacks + "."
}
