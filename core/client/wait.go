package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// maxInterruptions is how many times in a row a wait is retried after the relay has died during it.
	maxInterruptions = 3

	// quietStart is how long WaitAll delays its progress reports, so that a quick reply is printed without any.
	quietStart = 3 * time.Second
)

// Wait returns the reply to a direct message, and marks it read. Until then it calls report,
// if not nil, with a sentence on each change. It fails if the session ends, and says how far the
// message had come if ctx's deadline passes. `relay send --wait` uses WaitAll instead, so that a reply
// is marked read only once it has been printed.
func (c *Client) Wait(ctx context.Context, sent api.Receipt, report func(news string)) (api.Message, error) {
	reply, err := c.await(ctx, Awaited{ID: sent.ID, To: strings.Join(sent.To, ", @")}, report, report)
	if err != nil {
		return api.Message{}, err
	}
	return reply, c.MarkRead(context.WithoutCancel(ctx), reply)
}

// Sent returns a receipt for a direct message that this client sent earlier, with which to wait for its replies.
func (c *Client) Sent(ctx context.Context, id uint64) (api.Receipt, error) {
	return call[api.Receipt](ctx, c.endpoint, http.MethodGet, fmt.Sprintf("/sent?id=%d", id), nil)
}

// KeepOpen keeps a question open after its sender has stopped waiting, as if it had been sent with Ask.
func (c *Client) KeepOpen(ctx context.Context, id uint64) error {
	_, err := call[any](ctx, c.endpoint, http.MethodPost, fmt.Sprintf("/keep-open?id=%d", id), nil)
	return err
}

// Awaited is one recipient of one message.
type Awaited struct {
	ID       uint64
	To       string
	position int // among the message's recipients; unlike the name, it never changes
}

func awaitedIn(sent ...api.Receipt) (all []Awaited) {
	for _, receipt := range sent {
		for position, name := range receipt.To {
			all = append(all, Awaited{receipt.ID, name, position})
		}
	}
	return all
}

// WaitResult is how the wait for one reply ended.
type WaitResult struct {
	Awaited
	Reply api.Message // still unread: show it, then call MarkRead
	Err   error       // why there is no reply
}

// WaitAll waits for the replies to several direct messages at once, and yields one result for
// each recipient as it comes. It calls report, if not nil, on each change once a reply has taken a few
// seconds. Both happen on the caller's goroutine.
func (c *Client) WaitAll(ctx context.Context, sent []api.Receipt, report func(news string)) iter.Seq[WaitResult] {
	return func(yield func(WaitResult) bool) {
		all := awaitedIn(sent...)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stopped := make(chan struct{})
		defer close(stopped)
		events := c.awaitEach(ctx, all, stopped)
		pending := make([]string, len(all)) // the latest news of each
		quiet := time.After(quietStart)
		for left := len(all); left > 0; {
			select {
			case <-quiet:
				quiet = nil
			case event := <-events:
				pending[event.index] = event.news
				if event.remark != "" && report != nil {
					report(event.remark)
				}
				if event.result != nil {
					left--
					if !yield(*event.result) {
						return
					}
				}
			}
			if quiet == nil && report != nil {
				flushNews(pending, report)
			}
		}
	}
}

func flushNews(pending []string, report func(news string)) {
	for _, news := range pending {
		if news != "" {
			report(news)
		}
	}
	clear(pending)
}

// waitEvent is news of one of several waits, or its result.
type waitEvent struct {
	index  int
	news   string
	remark string // is reported however quick the reply was
	result *WaitResult
}

// awaitEach sends every result even after ctx has ended, until stopped is closed.
func (c *Client) awaitEach(ctx context.Context, all []Awaited, stopped <-chan struct{}) <-chan waitEvent {
	events := make(chan waitEvent)
	emit := func(event waitEvent) {
		select {
		case events <- event:
		case <-stopped:
		}
	}
	for i, awaited := range all {
		go func() {
			report := func(news string) { emit(waitEvent{index: i, news: news}) }
			remark := func(news string) { emit(waitEvent{index: i, remark: news}) }
			reply, err := c.await(ctx, awaited, report, remark)
			emit(waitEvent{index: i, result: &WaitResult{awaited, reply, err}})
		}()
	}
	return events
}

// await calls report on each change, and remark with what the sender must know about the reply itself.
func (c *Client) await(ctx context.Context, awaited Awaited, report, remark func(news string)) (api.Message, error) {
	to := "@" + awaited.To
	var seen api.StateUpdate
	for interruptions := 0; ; {
		path := fmt.Sprintf("/progress?id=%d&position=%d&seen=%s", awaited.ID, awaited.position, seen.Step())
		now, err := call[api.StateUpdate](ctx, c.endpoint, http.MethodGet, path, nil)
		_, refused := problem.AsRefusal(err)
		switch {
		case now.Reply != nil:
			remarkOnReply(to, now, remark)
			return *now.Reply, nil
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return api.Message{}, timedOut(to, seen)
		case ctx.Err() != nil:
			return api.Message{}, ctx.Err()
		case refused || errors.Is(err, api.ErrSilent) || err != nil && interruptions == maxInterruptions:
			return api.Message{}, err
		case err != nil:
			interruptions++
			continue
		}
		if (now.Step() != seen.Step() || now.Notice != seen.Notice) && report != nil {
			report(describe(to, now))
		}
		if now.ReportID() != seen.ReportID() && now.Report != nil && report != nil {
			report(fmt.Sprintf("%s reports: %.500s", to, strings.Join(strings.Fields(now.Report.Text), " ")))
		}
		seen = now
		interruptions = 0
	}
}

func remarkOnReply(to string, update api.StateUpdate, remark func(news string)) {
	if remark == nil {
		return
	}
	if update.Partly != "" {
		remark(to + " has replied after reading " + update.Partly + ".")
	}
	if update.Reply.Automatic {
		remark(to + " answered in its own window, so this reply is automatic: the closing text of its turn.")
	}
}

func describe(to string, progress api.StateUpdate) string {
	const atPrompt = "waiting at a permission prompt or a question. Answer it in that session."
	hasRead := to + " has read " + cmp.Or(progress.Partly, "it")
	switch {
	case progress.Notice != "" && progress.Reason != api.AtPrompt:
		return progress.Notice
	case progress.State == api.Kept:
		return "It is kept until " + to + " is resumed."
	case progress.Reason == api.TurnEnded:
		return hasRead + ", and ended its turn without replying."
	case progress.Reason == api.AtPrompt && progress.State == api.Read:
		return hasRead + ", and is " + atPrompt
	case progress.Reason == api.AtPrompt:
		return to + " has not read it yet: it is " + atPrompt
	case progress.State == api.Unread:
		return to + " has not read it yet."
	case progress.State == api.Read:
		return hasRead + "."
	}
	return "It is stored, and has not reached " + to + " yet."
}

func timedOut(to string, last api.StateUpdate) error {
	hint := describe(to, last)
	switch {
	case last.State == "":
		hint = "The message is stored, but the relay has said nothing of it since: see `relay status`."
	case last.State == api.Unread && last.Reason == "":
		hint += " A session may be busy, or holding the message for approval."
	}
	return problem.Coded("timeout", "no reply from "+to+" in time", hint+" A later reply goes to `relay inbox`.")
}
