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

// patience is how long each stall lasts before whoever asked gets a notice of it. A notice also
// tells of the stalls that are within gatherWindow of theirs, so that they cost one turn together.
var patience = map[api.WaitReason]time.Duration{
	api.RecipientEnded:  gatherWindow,
	api.OnHold:          gatherWindow,
	api.NeedsPrompt:     gatherWindow,
	api.TurnFailed:      gatherWindow + turnGrace,
	api.TurnInterrupted: gatherWindow + turnGrace,
	api.TurnEnded:       gatherWindow + turnGrace,
	api.AwaitsOthers:    gatherWindow + turnGrace,
	api.AtPrompt:        10 * time.Second,
	api.LinkIsDown:      30 * time.Second,
	api.NotWoken:        time.Minute,
}

const gatherWindow = 2 * time.Second

// stallKey names one stall of one recipient with one question.
type stallKey struct {
	to       string
	question uint64
	stall    api.WaitReason
}

// Run tells those who asked why an answer is not coming, until ctx ends. Each kind of stall is
// told once for each recipient of a question. With no open ask it does nothing at all.
func (t *Tracker) Run(ctx context.Context) {
	listener := t.Store.Events.Listen(func(e store.Event) bool { return e.Kind != store.Queued })
	began := map[stallKey]time.Time{}
	roster.Repeat(ctx, t.Log, listener, "giving notices", func() (time.Duration, error) { return t.noticeRound(began) })
}

// noticeRound returns how soon to look again, or 0 if only an event calls for that.
func (t *Tracker) noticeRound(began map[stallKey]time.Time) (next time.Duration, err error) {
	open, err := t.openAsks()
	open = slices.DeleteFunc(open, t.getsNoNotice)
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
	nearlyDue := map[string]map[store.DeliveryKey]api.WaitReason{} // by asker
	isDue := map[string]bool{}
	for _, ask := range open {
		recipient := v.ByID(ask.To)
		stall := waitReasonOf(v, recipient, ask, open)
		if slices.Contains(ask.Noticed, stall) {
			if stall != api.RecipientEnded {
				next = cmp.Or(next, roster.SlowTick)
			}
			continue
		}
		if recipient != nil && !recipient.IsSession() { // a person answers in their own time
			continue
		}
		next = roster.Tick
		if stall == "" {
			continue
		}
		key := stallKey{ask.To, ask.ID, stall}
		began[key] = cmp.Or(earlier[key], time.Now())
		left := patience[stall] - time.Since(began[key])
		if left <= gatherWindow {
			if nearlyDue[ask.From] == nil {
				nearlyDue[ask.From] = map[store.DeliveryKey]api.WaitReason{}
			}
			nearlyDue[ask.From][ask.DeliveryKey] = stall
			isDue[ask.From] = isDue[ask.From] || left <= 0
		}
	}
	for id, stalls := range nearlyDue {
		if asker := v.ByID(id); asker != nil && isDue[id] {
			err = errors.Join(err, t.notify(v, asker, open, stalls))
		}
	}
	return next, err
}

// getsNoNotice is true of an ask from another machine, which gives its own notices, and of a
// session's ask over a link from which only a person may let anything in.
func (t *Tracker) getsNoNotice(ask store.Delivery) bool {
	if from, _ := store.SplitID(ask.From); from != "" {
		return true
	}
	to, _ := store.SplitID(ask.To)
	asker := t.Roster.LastSeen(ask.From)
	return to != "" && HoldsAll(t.Links, to) && (asker == nil || asker.IsSession())
}

// openAsks leaves out those whose asker has ended. They count again if it is resumed.
func (t *Tracker) openAsks() ([]store.Delivery, error) {
	open, err := t.Store.Asks()
	return slices.DeleteFunc(open, func(ask store.Delivery) bool {
		asker := t.Roster.LastSeen(ask.From)
		return asker == nil || !asker.Live
	}), err
}

func (t *Tracker) notify(v roster.View, asker *roster.Agent, open []store.Delivery, stalls map[store.DeliveryKey]api.WaitReason) error {
	var lines, working []string
	chain := 0
	mayStillReply := false
	for _, ask := range open {
		recipient := v.ByID(ask.To)
		if stall, isTold := stalls[ask.DeliveryKey]; isTold {
			lines = append(lines, fmt.Sprintf("No answer to message %d: %s", ask.ID, t.explain(v, ask, stall, open)))
			chain = max(chain, ask.Chain)
			mayStillReply = mayStillReply || stall != api.RecipientEnded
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
	notice.Chain = chain // or a session could ask again at each notice for ever
	if err := t.Store.AddNotice(&notice, stalls); !errors.Is(err, store.ErrAnswered) {
		return err
	}
	return nil // the next round tells of the others
}
