package relay

func (a *server) read(c call) (any, error) { return a.Mail.Read(c.view, c.caller, c.query.Get("ref")) }

func (a *server) fetch(c call) (any, error) {
	return a.Mail.Fetch(c.view, c.caller, c.query.Get("file_id"))
}

func (a *server) inbox(c call) (any, error) { return a.Mail.Inbox(c.caller, c.number("after")) }

func (a *server) markRead(c call) (any, error) {
	var ids []uint64
	if err := c.decode(&ids); err != nil {
		return nil, err
	}
	return struct{}{}, a.Store.MarkRead(c.caller.ID, ids...)
}

func (a *server) posts(c call) (any, error) {
	reader, _ := c.claim.Session(c.view) // anyone else may see every post
	return a.Mail.Posts(reader, c.query.Get("channel"), c.number("before"), c.number("limit"))
}

func (a *server) progress(c call) (any, error) {
	return a.Outcomes.AwaitUpdate(c.Context(), c.view, c.caller, c.number("id"), c.query.Get("seen"))
}
