package relay

import (
	"encoding/json"

	"agentrelay.invalid/relay/core/relay/store"
)

type state = store.PagerState

func loadState(from *store.Store) (state, error) { return from.PagerState() }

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
	if err := p.Store.SetPagerState(edited); err != nil {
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
