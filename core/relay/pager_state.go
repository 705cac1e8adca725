package relay

import (
	"encoding/json"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
)

// stateKey is among the store's settings, though `relay config` does not list it.
const stateKey = "notify-state"

// state is what outlasts a restart of the relay.
type state struct {
	Command   string               `json:"command,omitempty"`
	Variables []string             `json:"variables,omitempty"` // each as NAME=value
	Cursor    uint64               `json:"cursor,omitempty"`    // the messages up to this id have been dealt with
	Prompts   map[string]time.Time `json:"prompts,omitempty"`   // by session: when the prompt that was told of began
	Failure   string               `json:"failure,omitempty"`   // of the latest run
	Missed    int                  `json:"missed,omitempty"`    // events since the last run that worked
}

func loadState(from *store.Store) (s state, err error) {
	stored, err := from.Setting(stateKey)
	if stored != "" {
		err = json.Unmarshal([]byte(stored), &s)
	}
	return s, err
}

// change stores an edited state, if it differs. The edit must replace Prompts, not alter it.
func (p *Pager) change(edit func(*state)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	edited := p.state
	edit(&edited)
	before, _ := json.Marshal(p.state) // it holds nothing that cannot be encoded
	after, _ := json.Marshal(edited)
	if string(before) == string(after) {
		return nil
	}
	if err := p.Store.SetSetting(stateKey, string(after)); err != nil {
		return err
	}
	p.state = edited
	return nil
}

func (p *Pager) current() state {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// Failure says why the command's latest run failed, or is empty.
func (p *Pager) Failure() string { return p.current().Failure }

// InspectPager reads the pager's state from a store that no relay has open. A store that cannot be read has none.
func InspectPager(folder host.Folder) (isSet bool, failure string) {
	s, _ := store.Inspect(folder, loadState)
	return s.Command != "", s.Failure
}
