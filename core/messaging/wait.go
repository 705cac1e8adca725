package messaging

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// maxInterruptions is how many times in a row Wait outlasts a relay that dies under it.
const maxInterruptions = 3

// Wait returns the reply to a direct message, and marks it read. Until then it tells report,
// if not nil, of each change in a sentence. It fails if the session ends, and says how far the
// message had come if ctx's deadline passes.
func (c *Client) Wait(ctx context.Context, sent Receipt, report func(news string)) (Message, error) {
	reply, err := c.await(ctx, sent, report)
	if err != nil {
		return Message{}, err
	}
	return reply, c.MarkRead(context.WithoutCancel(ctx), reply)
}

// Outcome is how the wait for one reply ended.
type Outcome struct {
	Sent  Receipt
	Reply Message // still unread: show it, then call MarkRead
	Err   error   // why there is no reply
}

// WaitAll waits for the replies to several direct messages at once, and yields one outcome for
// each as it comes. It tells report, if not nil, of each change once a reply has taken a few
// seconds. Both happen on the caller's goroutine.
func (c *Client) WaitAll(ctx context.Context, sent []Receipt, report func(news string)) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		for _, receipt := range sent {
			reply, err := c.await(ctx, receipt, report)
			if !yield(Outcome{receipt, reply, err}) {
				return
			}
		}
	}
}

func (c *Client) await(ctx context.Context, sent Receipt, report func(news string)) (Message, error) {
	to, seen := "@"+strings.Join(sent.To, ", @"), wire.Progress{}
	for interruptions := 0; ; {
		path := fmt.Sprintf("/progress?id=%d&seen=%s", sent.ID, seen.State)
		now, err := call[wire.Progress](ctx, c.wire, http.MethodGet, path, nil)
		_, refused := errors.AsType[*wire.Error](err)
		switch {
		case now.Reply != nil:
			return *now.Reply, nil
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return Message{}, timedOut(to, seen)
		case ctx.Err() != nil:
			return Message{}, ctx.Err()
		case refused || err != nil && interruptions == maxInterruptions:
			return Message{}, err
		case err != nil:
			interruptions++
			continue
		}
		if now.State != seen.State && report != nil {
			report(describe(to, now))
		}
		seen, interruptions = now, 0
	}
}

func describe(to string, progress wire.Progress) string {
	switch progress.State {
	case wire.Held:
		return progress.Notice
	case wire.Unread:
		return to + " has not read it yet."
	case wire.Read:
		return to + " has read it."
	default:
		return "It is stored, and has not reached " + to + " yet."
	}
}

func timedOut(to string, last wire.Progress) error {
	hint := describe(to, last)
	if last.State == wire.Unread {
		hint += " A session may be busy, at a prompt, or holding the message for approval."
	}
	return problem.New("", errors.New("no reply from "+to+" in time"), hint+" A later reply goes to `relay message inbox check`.")
}
