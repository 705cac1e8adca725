package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// pagerStateKey is in the bucket settings, though `relay config` does not list it.
const pagerStateKey = "notify-state"

// PagerState is what the relay's pager, which runs the notify command, keeps across a restart.
type PagerState struct {
	Command   string               `json:"command,omitempty"`
	Variables []string             `json:"variables,omitempty"` // each as NAME=value
	Cursor    uint64               `json:"cursor,omitempty"`    // the messages up to this id have been dealt with
	Prompts   map[string]time.Time `json:"prompts,omitempty"`   // by session: when the prompt that was last reported began
	Finished  map[string]time.Time `json:"finished,omitempty"`  // by session: when the turn that was last reported ended
	Failure   string               `json:"failure,omitempty"`   // of the latest run
	Missed    int                  `json:"missed,omitempty"`    // events since the last run that worked
}

// PagerState returns the stored state, which is the zero value at first.
func (s *Store) PagerState() (PagerState, error) { return query(s, loadPagerState) }

// SetPagerState stores the state.
func (s *Store) SetPagerState(state PagerState) error {
	return s.update(func(tx *bolt.Tx) error { return settings.put(tx, []byte(pagerStateKey), state) })
}

func loadPagerState(tx *bolt.Tx) (PagerState, error) {
	state, err := decode[PagerState](settings.get(tx, []byte(pagerStateKey)))
	if errors.Is(err, ErrNotFound) {
		return state, nil
	}
	return state, err
}
