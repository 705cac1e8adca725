package mail

import (
	"cmp"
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

// maxSetbackLines keeps a notice short when a link is removed with thousands of messages waiting.
const maxSetbackLines = 10

// setbackRound tells senders of their messages for other machines that have failed, or wait for
// approval there. A receipt is given before either is known. One notice covers all that happens to a
// sender within batchWindow. It returns how soon to look again, or 0 if only an event calls for that.
func (t *Tracker) setbackRound(began map[reasonKey]time.Time) (next time.Duration, _ error) {
	untold, err := t.Store.Untold()
	if err != nil {
		return 0, err
	}
	earlier := maps.Clone(began)
	clear(began)
	bySender, isDue := map[string][]store.Delivery{}, map[string]bool{}
	for _, delivery := range untold {
		key := reasonKey{delivery.To, delivery.ID, delivery.Setback()}
		began[key] = cmp.Or(earlier[key], time.Now())
		bySender[delivery.From] = append(bySender[delivery.From], delivery)
		isDue[delivery.From] = isDue[delivery.From] || time.Since(began[key]) >= batchWindow
	}
	for sender, setbacks := range bySender {
		if isDue[sender] {
			err = errors.Join(err, t.Store.MarkTold(t.setbackNotice(t.Roster.ByID(sender), setbacks), setbacks...))
		} else {
			next = roster.Tick
		}
	}
	return next, err
}

// setbackNotice returns nil if there is nothing to tell, or nobody to tell it to.
func (t *Tracker) setbackNotice(sender *roster.Agent, setbacks []store.Delivery) *store.Message {
	if sender == nil {
		return nil
	}
	awaited := t.Awaited()
	setbacks = slices.DeleteFunc(slices.Clone(setbacks), func(d store.Delivery) bool {
		// The level is the stored one, so that a link that held all messages cannot wake a session by being removed.
		level, _ := t.Store.AppliedLevel(store.Identity{ID: d.To}.Link())
		return d.Setback() == "" || slices.Contains(awaited, d.DeliveryKey) || sender.IsSession() && !level.Covers(api.AcceptReplies)
	})
	if len(setbacks) == 0 {
		return nil
	}
	slices.SortStableFunc(setbacks, func(a, b store.Delivery) int { return cmp.Compare(a.ID, b.ID) })
	var lines []string
	for _, delivery := range setbacks[:min(len(setbacks), maxSetbackLines)] {
		lines = append(lines, t.describeSetback(delivery))
	}
	if more := len(setbacks) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("%d more have failed or are held, as `relay log` shows.", more))
	}
	notice := store.NewNotice(strings.Join(lines, "\n"), sender.AsRecipient())
	for _, delivery := range setbacks {
		notice.Chain = max(notice.Chain, delivery.Chain) // or a session could send again at each notice for ever
	}
	return &notice
}

func (t *Tracker) describeSetback(delivery store.Delivery) string {
	m, _ := t.Store.Message(delivery.ID) // at worst the name is missing
	to, _ := m.Recipient(delivery.To)
	if delivery.There.Failed() {
		return fmt.Sprintf("Message %d: %s.", delivery.ID, refuseUndeliverable(to, delivery.There))
	}
	return fmt.Sprintf("Message %d to @%s is held: %s. Do not send it again.", delivery.ID, to.Name, delivery.There.Reason.Clause())
}
