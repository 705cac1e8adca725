package mail

import (
	"net/http"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Links is all that this package knows of other machines: a read-only view of each link's terms
// and state. exchange.Links implements it. A message for another machine is only stored here, and
// the exchange takes it from the store.
type Links interface {
	// Find returns a link's terms and state, without its agents and messages.
	Find(name string) (_ api.Link, exists bool)
	// Shares reports whether a link exists, and may see, reach and hear from an agent of this machine.
	Shares(agent roster.Agent, name string) bool
}

// HoldsEverything reports whether a link's --accept level is hold. Nothing that the other machine
// does may then wake a session, not even through a notice.
func HoldsEverything(links Links, name string) bool {
	link, _ := links.Find(name)
	return link.Accept == api.AcceptHold
}

// acceptsAll reports whether a link exists, and may prompt the sessions here for anything.
func acceptsAll(links Links, name string) bool {
	link, _ := links.Find(name)
	return link.Accept == api.AcceptAll
}

// mentionWaitAfter is how long a link's oldest message must have waited for a receipt to say so.
const mentionWaitAfter = time.Minute

// NoSuchLink is the refusal for a name that no link has.
func NoSuchLink(name string) error {
	return problem.Refuse(http.StatusNotFound, "unknown_link", "See `relay links`.", "there is no link called %.80q", name)
}

// checkLink refuses a sender who may not write over the link to a recipient on another machine.
// The notice warns of a link that is down, but leaves out the cause, which can quote the far side.
func (o *Office) checkLink(sender, recipient roster.Agent) (notice string, err error) {
	name := recipient.Link()
	if name == "" {
		return "", nil
	}
	link, exists := o.Links.Find(name)
	if !exists {
		return "", NoSuchLink(name)
	}
	if !o.Links.Shares(sender, name) {
		return "", problem.Refuse(http.StatusForbidden, "not_shared", "Tell your user, who chose the shared folders when linking.",
			"the link to %s does not share this session's folder", name)
	}
	var notices []string
	if link.State != api.LinkUp {
		notices = append(notices, "The link to "+name+" is down. The message is kept, and goes when the link is back; `relay links` says why.")
	}
	if oldest, _ := o.Store.OldestUnsent(name); !oldest.IsZero() && time.Since(oldest) > mentionWaitAfter { // a notice can be left out
		waited := strings.TrimSuffix(time.Since(oldest).Truncate(time.Minute).String(), "0s")
		notices = append(notices, "Earlier messages for "+name+" have waited "+waited+" to cross, and this one goes after them.")
	}
	if sender.IsSession() && link.Accept == api.AcceptHold {
		notices = append(notices, "An answer from "+name+" waits for your user's approval, and you get no notice if none comes.")
	}
	return strings.Join(notices, " "), nil
}
