package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// noticeDelays is how long each reason must last before the asker gets a notice of it. A notice
// also covers the reasons that fall due within batchWindow, so that together they cost the asker one
// turn.
var noticeDelays = map[api.Reason]time.Duration{
	api.RecipientEnded:  batchWindow,
	api.OnHold:          batchWindow,
	api.NeedsPrompt:     batchWindow,
	api.TurnFailed:      batchWindow + turnGrace,
	api.TurnInterrupted: batchWindow + turnGrace,
	api.TurnEnded:       batchWindow + turnGrace,
	api.AwaitsOthers:    batchWindow + turnGrace,
	api.AtPrompt:        10 * time.Second,
	api.LinkIsDown:      30 * time.Second,
	api.NotWoken:        time.Minute,
}

const batchWindow = 2 * time.Second

// reasonKey identifies one reason why one recipient has not answered one question.
type reasonKey struct {
	to       string
	question uint64
	reason   api.Reason
}

// Run tells askers why an answer is not coming, and other senders of a setback on a link, until ctx
// ends. Each reason is told once for each recipient. While there is nothing to watch, Run does no work.
func (t *Tracker) Run(ctx context.Context) {
	listener := t.Store.Events.Listen(func(e store.Event) bool { return e.Kind != store.Queued })
	began, setbacksBegan := map[reasonKey]time.Time{}, map[reasonKey]time.Time{}
	roster.Repeat(ctx, t.Log, listener, "giving notices", func() (time.Duration, error) {
		next, err := t.noticeRound(began)
		nextForSetbacks, setbacksErr := t.setbackRound(setbacksBegan)
		return sooner(next, nextForSetbacks), errors.Join(err, setbacksErr)
	})
}

// noticeRound returns how soon to look again, or 0 if only an event calls for that.
func (t *Tracker) noticeRound(began map[reasonKey]time.Time) (next time.Duration, err error) {
	open, err := t.openQuestions(t.getsNoNotice)
	if err != nil || len(open) == 0 {
		clear(began)
		return 0, err
	}
	v, err := t.Roster.Look()
	if err != nil {
		return 0, err
	}
	earlier := maps.Clone(began)
	clear(began)
	nearlyDue := map[string]map[store.DeliveryKey]api.Reason{} // by asker
	isDue := map[string]bool{}
	ownQuestion := map[string][]store.Delivery{} // by asker; one is all that reasonOf needs, and saves it a search
	for i, ask := range open {
		if isStillAwaited(v, ask) {
			ownQuestion[ask.From] = open[i : i+1]
		}
	}
	for _, ask := range open {
		recipient := v.ByID(ask.To)
		reason := reasonOf(v, recipient, ask, ownQuestion[ask.To])
		if slices.Contains(ask.Noticed, reason) {
			if reason != api.RecipientEnded {
				next = cmp.Or(next, roster.SlowTick)
			}
			continue
		}
		if recipient != nil && !recipient.IsSession() { // a person answers in their own time
			continue
		}
		next = roster.Tick
		if reason == "" {
			continue
		}
		key := reasonKey{ask.To, ask.ID, reason}
		began[key] = cmp.Or(earlier[key], time.Now())
		left := noticeDelays[reason] - time.Since(began[key])
		if left <= batchWindow {
			if nearlyDue[ask.From] == nil {
				nearlyDue[ask.From] = map[store.DeliveryKey]api.Reason{}
			}
			nearlyDue[ask.From][ask.DeliveryKey] = reason
			isDue[ask.From] = isDue[ask.From] || left <= 0
		}
	}
	for id, reasons := range nearlyDue {
		if asker := v.ByID(id); asker != nil && isDue[id] {
			err = errors.Join(err, t.notify(v, asker, open, reasons))
		}
	}
	return next, err
}

// getsNoNotice is true of a question from another machine, which gives its own notices. It is also
// true of a session's question over a link that holds all messages, since a notice would let the
// other machine wake the session.
func (t *Tracker) getsNoNotice(ask store.Delivery) bool {
	if from, _ := store.SplitID(ask.From); from != "" {
		return true
	}
	to, _ := store.SplitID(ask.To)
	asker := t.Roster.ByID(ask.From)
	return to != "" && HoldsEverything(t.Links, to) && (asker == nil || asker.IsSession())
}

// openQuestions returns the unanswered questions, except those whose asker has ended. Those count again if
// the asker is resumed. It also leaves out those for which skips, if not nil, is true. The caller must not
// change the result.
func (t *Tracker) openQuestions(skips func(store.Delivery) bool) ([]store.Delivery, error) {
	open, err := t.Store.OpenQuestions()
	isLeftOut := func(ask store.Delivery) bool {
		asker := t.Roster.ByID(ask.From)
		return asker == nil || !asker.Live || skips != nil && skips(ask)
	}
	if slices.ContainsFunc(open, isLeftOut) {
		open = slices.DeleteFunc(slices.Clone(open), isLeftOut)
	}
	return open, err
}

// Awaited returns the messages for whose replies a `relay send --wait` is waiting.
func (t *Tracker) Awaited() (keys []store.DeliveryKey) {
	for _, question := range t.waits.current() {
		keys = append(keys, question.DeliveryKey)
	}
	return keys
}

func (t *Tracker) notify(v roster.View, asker *roster.Agent, open []store.Delivery, reasons map[store.DeliveryKey]api.Reason) error {
	var lines, working []string
	chain := 0
	mayStillReply := false
	for _, ask := range open {
		recipient := v.ByID(ask.To)
		if reason, isTold := reasons[ask.DeliveryKey]; isTold {
			lines = append(lines, fmt.Sprintf("No answer to message %d: %s", ask.ID, t.explain(v, ask, reason, open)))
			chain = max(chain, ask.Chain)
			mayStillReply = mayStillReply || reason != api.RecipientEnded || ask.There.State == api.Kept
		} else if ask.From == asker.ID && len(ask.Noticed) == 0 && recipient != nil {
			working = append(working, "@"+recipient.Name)
		}
	}
	if len(working) > 0 {
		lines = append(lines, "Still to answer: "+strings.Join(slices.Compact(working), ", ")+".")
	}
	if mayStillReply && asker.IsSession() && !v.CannotBeWoken(*asker) {
		lines = append(lines, "A late reply will still wake you.")
	}
	notice := store.NewNotice(strings.Join(lines, "\n"), asker.AsRecipient())
	notice.Chain = chain // a notice counts towards the loop limit, or a session could ask again at each one for ever
	if err := t.Store.AddNotice(&notice, reasons); !errors.Is(err, store.ErrAnswered) {
		return err
	}
	return nil // the next round tells of the others
}
