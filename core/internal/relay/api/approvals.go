package api

import (
	"agentrelay.invalid/relay/core/internal/relay/approval"
)

func (a *API) gate() approval.Gate { return approval.Gate{Shared: a.Shared} }

// approvals shows a session, as for its `relay status`, that messages wait but not what they say.
func (a *API) approvals(c call) (any, error) {
	list, err := approval.List(a.Store)
	if c.caller.IsSession() {
		for i := range list.Held {
			list.Held[i].Text = ""
			list.Held[i].Files = nil
		}
	}
	return list, err
}

func (a *API) heldMessage(c call) (any, error) { return a.gate().Held(c.number("id")) }

func (a *API) approve(c call) (any, error) {
	return a.gate().Approve(c.number("id"), c.number("always") != 0)
}

func (a *API) decline(c call) (any, error) { return a.gate().Decline(c.number("id")) }

func (a *API) revoke(c call) (any, error) { return a.gate().Revoke(c.number("id")) }
