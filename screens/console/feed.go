package console

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
)

const (
	historyPageSize = 100
	quitTimeout     = 2 * time.Second
	reconnectDelay  = 2 * time.Second
)

// These are the messages that the feed's commands send to Update. An api.Event, an error and a
// feedback are also sent, with no wrapper.
type (
	disconnectedMsg struct{ err error }
	tickMsg         struct{}
	historyMsg      struct {
		request int
		entries []api.LoggedMessage
		earlier bool // there are older messages than these
		err     error
	}
	sentMsg struct {
		with    string
		text    string // as it was typed
		receipt api.Receipt
		err     error
	}
	heldMsg struct {
		id      uint64
		message api.HeldMessage
		err     error
	}
	decidedMsg struct {
		message  api.HeldMessage
		decision decision
		receipt  api.Receipt
		err      error
	}
)

// feed wraps the calls to the relay as bubbletea commands, whose results come back to Update as
// messages.
type feed struct {
	ctx           context.Context
	relay         Relay
	stream        chan tea.Msg
	lastWriteDone chan struct{} // closed once the latest send or decision has ended
}

func newFeed(ctx context.Context, relay Relay) *feed {
	f := &feed{ctx, relay, make(chan tea.Msg), make(chan struct{})}
	close(f.lastWriteDone)
	return f
}

// listen forwards the relay's events to the stream until the console closes, and reconnects after each
// outage.
func (f *feed) listen() tea.Msg {
	defer close(f.stream)
	for {
		query := client.WatchQuery{FromNow: true, States: true}
		err := f.relay.Watch(f.ctx, query, func(event api.Event) error { return f.forward(event) })
		if f.forward(disconnectedMsg{err}) != nil {
			return nil
		}
		f.sleep(reconnectDelay)
	}
}

func (f *feed) forward(msg tea.Msg) error {
	select {
	case f.stream <- msg:
	case <-f.ctx.Done():
	}
	return f.ctx.Err()
}

// next waits for one item of the stream.
func (f *feed) next() tea.Msg { return <-f.stream }

// sleep ends early if the console closes.
func (f *feed) sleep(delay time.Duration) {
	select {
	case <-time.After(delay):
	case <-f.ctx.Done():
	}
}

func (f *feed) history(request int, query client.LogQuery, before uint64) tea.Cmd {
	return func() tea.Msg {
		found := historyMsg{request: request}
		query.Before = before
		query.Limit = historyPageSize
		found.err = f.relay.Log(f.ctx, query, func(page api.LogPage) error {
			found.entries = append(found.entries, page.Messages...)
			found.earlier = found.earlier || page.Earlier
			return nil
		})
		return found
	}
}

// quit ends the console, after waiting up to quitTimeout for the relay to store any message or
// decision that is on its way.
func (f *feed) quit() tea.Cmd {
	idle := f.lastWriteDone
	return func() tea.Msg {
		select {
		case <-idle:
		case <-time.After(quitTimeout):
		}
		return tea.Quit()
	}
}

// inOrder makes a command wait for the one before it, so that messages keep their order.
func (f *feed) inOrder(cmd tea.Cmd) tea.Cmd {
	previous := f.lastWriteDone
	done := make(chan struct{})
	f.lastWriteDone = done
	return func() tea.Msg {
		defer close(done)
		<-previous
		return cmd()
	}
}

func (f *feed) send(with, typed string, draft client.Draft) tea.Cmd {
	return f.inOrder(func() tea.Msg {
		receipt, err := f.relay.Send(f.ctx, draft)
		return sentMsg{with, typed, receipt, err}
	})
}

func (f *feed) held(id uint64) tea.Cmd {
	return func() tea.Msg {
		message, err := f.relay.Held(f.ctx, id)
		return heldMsg{id, message, err}
	}
}

// decide approves or declines a held message. It first checks that the recipients are still those that
// were shown, because a post can become held for one more session when that session's mode changes.
func (f *feed) decide(shown api.HeldMessage, chosen decision) tea.Cmd {
	return f.inOrder(func() tea.Msg {
		result := decidedMsg{message: shown, decision: chosen}
		switch current, err := f.relay.Held(f.ctx, shown.ID); {
		case err != nil:
			result.err = err
		case current.To != shown.To:
			result.err = errRecipientsChanged
		case chosen == decline:
			_, result.err = f.relay.Decline(f.ctx, shown.ID)
		default:
			result.receipt, result.err = f.relay.Approve(f.ctx, shown.ID, chosen == approveAlways)
		}
		return result
	})
}

func (f *feed) markRead(messages []api.Message) tea.Cmd {
	if len(messages) == 0 {
		return nil
	}
	return func() tea.Msg { return f.relay.MarkRead(f.ctx, messages...) }
}
