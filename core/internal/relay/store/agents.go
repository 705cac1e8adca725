package store

import (
	"encoding/json"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/internal/relay/peer"
)

// Party is a sender or recipient. Messages go by ID, because a session's name passes to
// another once it has ended.
type Party struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Agent is a person or a session, running or not.
type Agent struct {
	Party
	Kind    string       `json:"kind"`
	Joined  time.Time    `json:"joined"`
	Process peer.Process `json:"process,omitzero"`  // zero once the session has ended
	Session string       `json:"session,omitempty"` // the tool's own id, by which a resumed session is known
	Token   string       `json:"token,omitempty"`   // what the OpenCode plugin gives its shell
}

// Agents returns every agent that has not expired.
func (s *Store) Agents() (all []Agent, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		return agents.in(tx).ForEach(func(_, data []byte) error {
			all = append(all, Agent{})
			return json.Unmarshal(data, &all[len(all)-1])
		})
	})
	return all, err
}

// SaveAgent adds or replaces an agent.
func (s *Store) SaveAgent(agent Agent) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(agents.in(tx), []byte(agent.ID), agent) })
}

// DeleteAgent forgets an agent.
func (s *Store) DeleteAgent(id string) error {
	return s.db.Update(func(tx *bolt.Tx) error { return agents.in(tx).Delete([]byte(id)) })
}
