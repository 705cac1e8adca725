package api

// SessionReport is what a plugin or a hook reports about one session.
type SessionReport struct {
	ID        string `json:"id"`
	Directory string `json:"directory"`
	Token     string `json:"token"` // empty if the process runs one session at a time
	Status    Status `json:"status"`
	Rights    Rights `json:"rights"`
	Name      string `json:"name"`
	Pane      string `json:"pane"`
	Headless  bool   `json:"headless"` // it has no window of its own, so it may be another session's helper

	// How the latest turn ended; see tool.Turn.
	Failure     string `json:"failure"`
	Interrupted bool   `json:"interrupted"`

	Compacted string `json:"compacted"` // see tool.Session

	Finished []FinishedTurn `json:"finished,omitempty"` // those that the relay has not been told of, oldest first
}

// HookReport is the body of POST /<tool>/hook.
type HookReport struct {
	SessionReport
	Collect bool `json:"collect"` // the hook can put text before the model, so it takes the queued pointers
	// Shown holds the refs, each with any page number, whose exact text has reached the model.
	Shown []string `json:"shown,omitempty"`
	// SameRights keeps the rights that an earlier hook of the same process reported.
	SameRights bool `json:"same_rights,omitempty"`
}
