package relay

// approvals lists the held messages. A session, which may ask through `relay status`, learns that
// they wait but not what they say.
func (s *server) approvals(c call) (any, error) {
	list, err := s.Store.Approvals()
	if c.caller.IsSession() {
		for i := range list.Held {
			list.Held[i].Text = ""
			list.Held[i].Files = nil
		}
	}
	return list, err
}

func (s *server) heldMessage(c call) (any, error) { return s.Gate.Held(c.number("id")) }

func (s *server) approve(c call) (any, error) {
	return s.Gate.Approve(c.number("id"), c.number("always") != 0)
}

func (s *server) decline(c call) (any, error) { return s.Gate.Decline(c.number("id")) }

func (s *server) revoke(c call) (any, error) { return s.Gate.Revoke(c.number("id")) }
