package relay

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
)

const (
	// promptScanInterval is the time between looks for prompts, which most tools do not announce.
	promptScanInterval = roster.SlowTick

	// promptGrace lets a person who is at the session answer it. It ends before the next scan.
	promptGrace = promptScanInterval - time.Second
	// readGrace lets a `relay send --wait` print a reply and mark it read.
	readGrace = 2 * time.Second

	// The command may run pageBurst times at once, and then once in each pageRefill.
	pageBurst  = 5
	pageRefill = 10 * time.Second
)

// pager runs the person's notify command when a message comes for them, a session waits at a prompt,
// or the relay has a notice for them. It does nothing while no command is set.
type pager struct {
	Host   host.Host
	Folder host.Folder
	Store  *store.Store
	Roster *roster.Roster
	Log    *slog.Logger

	listener *store.Listener
	runs     *rate.Limiter
	timeout  time.Duration
	run      func(context.Context, store.PagerState, pageEvent) error

	// inherited holds the prompts that were paged before the relay restarted or a link went down, by
	// session, until each session has been seen again. Such a prompt can then have a later start time,
	// which must not page it twice.
	inherited map[string]time.Time

	mu    sync.Mutex
	state store.PagerState
}

// newPager loads the pager.
func newPager(h host.Host, folder host.Folder, messages *store.Store, agents *roster.Roster, log *slog.Logger) (*pager, error) {
	s, err := messages.PagerState()
	if err != nil {
		return nil, fmt.Errorf("reading the notify setting: %w", err)
	}
	p := &pager{
		Host: h, Folder: folder, Store: messages, Roster: agents, Log: log,
		runs: rate.NewLimiter(rate.Every(pageRefill), pageBurst), timeout: commandTimeout, inherited: map[string]time.Time{}, state: s,
	}
	maps.Copy(p.inherited, s.Prompts)
	p.run = p.runCommand
	p.listener = p.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.Stored || e.Kind == store.AgentChanged })
	return p, nil
}

// configure takes a new command, or "" for none, and the variables of the shell that set it. It
// returns the names of those that it keeps.
func (p *pager) configure(command string, offered []string) ([]string, error) {
	var names, variables []string
	for _, variable := range offered {
		if name, _, _ := strings.Cut(variable, "="); command != "" && slices.Contains(api.PagerVariables, name) {
			names = append(names, name)
			variables = append(variables, variable)
		}
	}
	last, err := p.Store.LastID()
	if err != nil {
		return nil, err
	}
	defer p.listener.Wake()
	return names, p.change(func(s *store.PagerState) {
		if s.Command == "" { // messages from before the command was set are not paged
			*s = store.PagerState{Cursor: last}
		}
		*s = store.PagerState{Command: command, Variables: variables, Cursor: s.Cursor, Prompts: s.Prompts, Finished: s.Finished}
	})
}

// Run pages until ctx ends.
func (p *pager) Run(ctx context.Context) {
	roster.Repeat(ctx, p.Log, p.listener, "paging", func() (time.Duration, error) { return p.round(ctx) })
}

// round returns how soon to look again, or 0 if only an event calls for that.
func (p *pager) round(ctx context.Context) (next time.Duration, err error) {
	s := p.current()
	if s.Command == "" {
		return 0, nil
	}
	runs := int(p.runs.Tokens())
	if runs < 1 {
		return roster.Tick, nil
	}
	v, err := p.Roster.Look()
	if err != nil {
		return 0, err
	}
	var due pageBatch
	prompts := p.findPrompts(v, s.Prompts, &due)
	var finished map[string]time.Time
	if wanted, err := p.Store.NotifiesFinished(); err != nil {
		return 0, err
	} else if wanted {
		finished = findFinished(v, s.Finished, &due)
	}
	cursor, more, err := p.findMessages(s.Cursor, v, &due)
	if err != nil {
		return 0, err
	}
	// This is stored first, so that a relay that is killed pages nothing twice.
	err = p.change(func(s *store.PagerState) {
		s.Prompts = prompts
		s.Finished = finished
		s.Cursor = max(s.Cursor, cursor)
	})
	if err != nil {
		return 0, err
	}
	for _, e := range due.within(runs) {
		p.runs.Allow()
		p.page(ctx, e)
	}
	if more {
		return roster.Tick, nil
	}
	return promptScanInterval, nil
}

// findPrompts adds to due the prompts that have not been paged yet. It takes, and returns updated, the
// start time of each prompt that has been paged, by session.
func (p *pager) findPrompts(v roster.View, paged map[string]time.Time, due *pageBatch) map[string]time.Time {
	prompts := map[string]time.Time{}
	for _, session := range v.LiveAgents() {
		since, wasPaged := paged[session.ID]
		_, isInherited := p.inherited[session.ID]
		switch {
		case !session.HasCurrentStatus() && wasPaged: // its plugin has yet to report to this relay, or its link is down
			prompts[session.ID] = since
			p.inherited[session.ID] = since
			continue
		case session.Status != api.StatusWaiting, session.Link() != "" && !session.Supervised:
		case wasPaged && (since.Equal(session.StatusSince) || isInherited):
			prompts[session.ID] = session.StatusSince
		case time.Since(session.StatusSince) >= promptGrace:
			prompts[session.ID] = session.StatusSince
			due.add(promptEvent(session))
		}
		delete(p.inherited, session.ID)
	}
	return prompts
}

// findMessages adds the messages for people that follow an id. It returns the last id that it has
// dealt with, and whether a later message is too new to judge.
func (p *pager) findMessages(after uint64, v roster.View, due *pageBatch) (cursor uint64, more bool, err error) {
	last, err := p.Store.LastID()
	if err != nil {
		return 0, false, err
	}
	v = p.Roster.Latest(v) // it knows every identity up to that id
	for span := (store.Span{After: after, Before: last + 1}); !span.Empty(); {
		var page []store.Message
		if page, span, err = p.Store.Log(store.Filter{}, span); err != nil {
			return 0, false, err
		}
		for _, m := range page {
			if !p.needsPage(v, m) {
				continue
			}
			if time.Since(m.Sent).Abs() < readGrace {
				return m.ID - 1, true, nil
			}
			due.add(messageEvent(v, m))
		}
	}
	return last, false, nil
}

// needsPage reports whether a person has yet to read a message.
func (p *pager) needsPage(v roster.View, m store.Message) bool {
	if m.Purpose == api.PurposeProgress || m.FYI {
		return false
	}
	// What the user writes to another person needs no page. A message to oneself does, so that
	// the person can test their command.
	isOwn := m.From.Name == api.Slug(p.Host.UserName())
	return slices.ContainsFunc(m.To, func(to store.Recipient) bool {
		if !v.IsPerson(to.ID) || isOwn && to.ID != m.From.ID {
			return false
		}
		delivery, err := p.Store.Delivery(to.ID, m.ID)
		return err != nil || delivery.Unread
	})
}

// page runs the command, and keeps a failure for `relay status`.
func (p *pager) page(ctx context.Context, e pageEvent) {
	before := p.current()
	if before.Command == "" {
		return
	}
	failure := p.run(ctx, before, e)
	if failure != nil {
		p.Log.Error("running the notify command", "event", e.Title, "error", failure)
	}
	err := p.change(func(s *store.PagerState) {
		switch {
		case s.Command != before.Command:
		case failure == nil:
			s.Failure = ""
			s.Missed = 0
		default:
			s.Missed += max(1, e.Count)
			s.Failure = fmt.Sprintf("The notify command failed at %s (%v). Events missed: %d.", time.Now().Format("Jan 2 15:04 MST"), failure, s.Missed)
		}
	})
	if err != nil {
		p.Log.Error("paging", "error", err)
	}
}

// change stores an edited state, if it differs. The edit must replace its maps, not alter them.
func (p *pager) change(edit func(*store.PagerState)) error {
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

func (p *pager) current() store.PagerState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// Failure says why the command's latest run failed, or is empty.
func (p *pager) Failure() string { return p.current().Failure }
