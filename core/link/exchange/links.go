package exchange

import (
	"sync/atomic"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
)

// Links is the table of a relay's links, and implements mail.Links. The relay makes an empty table
// first, and gives it both to package mail, which reads it, and to the Service, which alone fills
// it. Reading is safe from any goroutine.
type Links struct {
	byName atomic.Pointer[map[string]*runningLink] // the map is replaced, never edited
}

func (t *Links) current() map[string]*runningLink {
	if links := t.byName.Load(); links != nil {
		return *links
	}
	return nil
}

// Find implements mail.Links.
func (t *Links) Find(name string) (_ api.Link, exists bool) {
	if l := t.current()[name]; l != nil {
		return l.snapshot(), true
	}
	return api.Link{}, false
}

// Shares implements mail.Links.
func (t *Links) Shares(agent roster.Agent, name string) bool {
	l := t.current()[name]
	return l != nil && l.shares(&agent)
}
