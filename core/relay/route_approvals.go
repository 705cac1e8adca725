package relay

import "agentrelay.invalid/relay/core/relay/mail"

// approvals shows a session, as for its `relay status`, that messages wait but not what they say.
func (a *server) approvals(c call) (any, error) {
	list, err := mail.ListApprovals(a.Store)
	if c.caller.IsSession() {
		for i := range list.Held {
			list.Held[i].Text = ""
			list.Held[i].Files = nil
		}
	}
	return list, err
}

func (a *server) heldMessage(c call) (any, error) { return a.Gate.Held(c.number("id")) }

func (a *server) approve(c call) (any, error) {
	return a.Gate.Approve(c.number("id"), c.number("always") != 0)
}

func (a *server) decline(c call) (any, error) { return a.Gate.Decline(c.number("id")) }

func (a *server) revoke(c call) (any, error) { return a.Gate.Revoke(c.number("id")) }
