package store

import (
	"errors"
	"math"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/proc"
)

// Identity is a sender or recipient. Messages go by ID, because a session's name passes to
// another once it has ended.
type Identity struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Agent is a person or a session, running or not.
type Agent struct {
	Identity
	Kind    string       `json:"kind"`
	Joined  time.Time    `json:"joined"`
	Process proc.Process `json:"process,omitzero"`  // zero once the session has ended
	Window  proc.Process `json:"window,omitzero"`   // the process that shows the session, if that is not Process
	Session string       `json:"session,omitempty"` // the tool's own id, by which a resumed session is known
	Token   string       `json:"token,omitempty"`   // tells apart the sessions of one process

	// Seen is when a session ended, or when a person last asked for anything.
	Seen time.Time `json:"seen,omitzero"`
	// Folder and Login are where a session got its name. No session in another folder or login can take that name.
	Folder string `json:"folder,omitempty"`
	Login  string `json:"login,omitempty"`

	Derived  string `json:"derived,omitempty"`  // <tool>-<project>, once a rename has replaced it in Name
	Given    string `json:"given,omitempty"`    // what the person called the session in its own tool
	Expected bool   `json:"expected,omitempty"` // the session has ended, and a message sent with --later waits for its resume
	Paused   bool   `json:"paused,omitempty"`   // the session is handed nothing, and can message only people
	Briefed  string `json:"briefed,omitempty"`  // the value of Session when the session was last given relay's introduction
	Visitor  bool   `json:"visitor,omitempty"`  // a person who has sent nothing, and so is listed only briefly

	ClaimedKind string `json:"claims,omitempty"` // the kind that an agent on another machine says it is
}

// Agents returns every agent that has not been forgotten.
func (s *Store) Agents() ([]Agent, error) {
	return query(s, func(tx *bolt.Tx) ([]Agent, error) { return decodeAll[Agent](tx, agents) })
}

// ChangeAgents adds or replaces some agents and forgets others, all or nothing.
func (s *Store) ChangeAgents(save []Agent, forget []string) error {
	return s.update(func(tx *bolt.Tx) (err error) {
		for _, agent := range save {
			err = errors.Join(err, agents.put(tx, []byte(agent.ID), agent))
		}
		for _, id := range forget {
			err = errors.Join(err, agents.in(tx).Delete([]byte(id)))
		}
		return err
	})
}

// HasMessages reports whether an agent sent or received any of the stored messages.
func (s *Store) HasMessages(agent string) (bool, error) {
	hasReceived, err := query(s, func(tx *bolt.Tx) (bool, error) {
		for range received.ids(tx, agent, 0) {
			return true, nil
		}
		return false, nil
	})
	if hasReceived || err != nil {
		return hasReceived, err
	}
	_, hasSent, err := s.Tail(Filter{Own: agent}, Span{Before: math.MaxUint64}, 0)
	return hasSent, err
}
