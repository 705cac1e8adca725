package relay

func (s *server) read(c call) (any, error) { return s.Mail.Read(c.view, c.caller, c.query.Get("ref")) }

func (s *server) preview(c call) (any, error) { return s.Mail.Preview(c.caller, c.query.Get("ref")) }

func (s *server) fetch(c call) (any, error) {
	return s.Mail.Fetch(c.view, c.caller, c.query.Get("file_id"))
}

func (s *server) inbox(c call) (any, error) {
	return s.Mail.Inbox(c.view, c.caller, c.number("after"))
}

func (s *server) cancel(c call) (any, error) {
	return s.Mail.Cancel(c.Context(), c.view, c.caller, c.number("id"))
}

func (s *server) markRead(c call) (any, error) {
	var ids []uint64
	if err := c.decode(&ids); err != nil {
		return nil, err
	}
	return struct{}{}, s.Mail.MarkRead(c.view, c.caller, ids)
}

func (s *server) posts(c call) (any, error) {
	reader, _ := c.claim.session(c.view) // anyone else may see every post
	return s.Mail.Posts(reader, c.query.Get("channel"), c.number("before"), c.number("limit"))
}

// awaitUpdate serves `relay send --wait` and `relay wait`.
func (s *server) awaitUpdate(c call) (any, error) {
	return s.Outcomes.AwaitUpdate(c.Context(), c.view, c.caller, c.number("id"), c.number("position"), c.query.Get("seen"))
}

func (s *server) sent(c call) (any, error) { return s.Outcomes.Sent(c.view, c.caller, c.number("id")) }

func (s *server) keepOpen(c call) (any, error) {
	return struct{}{}, s.Outcomes.KeepOpen(c.view, c.caller, c.number("id"))
}
