package tool

// InboxChecker is an Inbox that can tell, without delivering anything, that a delivery would fail.
// Only a status asks: the relay keeps trying instead, as a session that is starting has no inbox yet.
type InboxChecker interface {
	// Check returns why nothing can be delivered now, or the zero value.
	Check() Obstacle
}
