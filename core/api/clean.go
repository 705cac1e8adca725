package api

import "time"

// Cleaned is what `relay clean` has deleted, or would delete. It answers POST /clean.
type Cleaned struct {
	Messages int       `json:"messages"`
	Files    int       `json:"attachments"`
	Spared   int       `json:"spared"` // old enough, but unread, unsent, held or unanswered
	Oldest   time.Time `json:"oldest,omitzero"`
	Newest   time.Time `json:"newest,omitzero"`

	// Linked counts, by link, the messages of which the other machine may have a copy.
	Linked map[string]int `json:"linked,omitempty"`
}

// Add adds other to the counts.
func (c *Cleaned) Add(other Cleaned) {
	if other.Messages > 0 && (c.Messages == 0 || other.Oldest.Before(c.Oldest)) {
		c.Oldest = other.Oldest
	}
	if other.Newest.After(c.Newest) {
		c.Newest = other.Newest
	}
	c.Messages += other.Messages
	c.Files += other.Files
	c.Spared += other.Spared
	for link, count := range other.Linked {
		if c.Linked == nil {
			c.Linked = map[string]int{}
		}
		c.Linked[link] += count
	}
}

// CleanPlan answers GET /clean.
type CleanPlan struct {
	Cleaned
	Named    []LoggedMessage `json:"named,omitempty"`    // the start of each message, if they were named by id
	SetAside []string        `json:"setAside,omitempty"` // damaged stores, which keep the messages that only they have

	// Picked says which messages these are. POST /clean takes it back, and so deletes none that was not previewed.
	Picked []byte `json:"picked,omitempty"`
}
