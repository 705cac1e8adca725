package exchange

import (
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/link/channel"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	// maxReceipts is how many go in one batch, or in one list of those that are awaited.
	maxReceipts = 1000
	// maxFollowed bounds the letters whose changes are reported without being asked for again.
	maxFollowed = 10 * maxReceipts

	// reportDelay lets a pointer be handed over before the disk is busy with its receipt, and
	// makes one batch of the changes that come together.
	reportDelay = 20 * time.Millisecond
	// awaitedDelay spares a list for each message that is read at once.
	awaitedDelay = 2 * time.Second
)

// reports are the other end's letters whose fate it wants to hear of.
type reports struct {
	news *events.Listener

	mu    sync.Mutex
	asked map[string]store.Fate // by ref: what the other end believes; zero for nothing
}

// ask has a letter's fate looked up, and reported if it is not the one believed.
func (r *reports) ask(ref string, believed store.Fate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked[ref] = believed
	r.news.Wake()
}

func (r *reports) take() map[string]store.Fate {
	r.mu.Lock()
	defer r.mu.Unlock()
	asked := r.asked
	r.asked = map[string]store.Fate{}
	return asked
}

// followed is a letter that has been reported, and may yet change.
type followed struct {
	told    store.Fate
	message store.Message // without its text; zero until it has been let in
}

// report sends a receipt whenever one of the other end's letters comes further.
func (c *connection) report() error {
	following := map[string]*followed{}
	for c.reports.news.Wait(c.ctx, 0) && events.Sleep(c.ctx, reportDelay) {
		news, asked := c.reports.news.Take(), c.reports.take()
		for ref, believed := range asked {
			if following[ref] == nil {
				following[ref] = &followed{}
			}
			following[ref].told = believed
		}
		if len(following) == 0 {
			continue
		}
		v, err := c.Roster.Look()
		if err != nil {
			return err
		}
		var receipts []channel.Receipt
		for ref, f := range following {
			if _, isAsked := asked[ref]; !isAsked && (f.message.ID == 0 || !news.Concerns(f.message.To[0].ID, f.message.ID)) {
				continue
			}
			fate, err := c.fateOf(v, ref, f)
			if err != nil {
				return err
			}
			if fate != f.told {
				f.told = fate
				receipts = append(receipts, channel.Receipt{Ref: ref, State: fate.State, Reason: fate.Reason})
			}
			if fate.IsFinal() || len(following) > maxFollowed {
				delete(following, ref)
			}
		}
		for batch := range slices.Chunk(receipts, maxReceipts) {
			if err := c.channel.SendReceipts(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// fateOf leaves out what the other end can tell by itself: a reply, and a session's end.
func (c *connection) fateOf(v roster.View, ref string, f *followed) (store.Fate, error) {
	wasLoaded := f.message.ID != 0
	if !wasLoaded {
		arrival, err := c.Store.Arrival(c.name, ref)
		if err == nil && arrival.Message == 0 {
			return store.Fate{State: arrival.State, Reason: arrival.Reason}, nil
		}
		if err == nil {
			f.message, err = c.Store.Message(arrival.Message)
			f.message.Text = ""
			if isNotFound(err) { // only a message that has been read is ever deleted
				return store.Fate{State: wire.Read}, nil
			}
		}
		if isNotFound(err) {
			return store.Fate{State: wire.Refused, Reason: wire.LostThere}, nil
		}
		if err != nil {
			return store.Fate{}, err
		}
	}
	standing, err := c.Outcomes.Standing(v, f.message)
	if _, err := c.Store.Delivery(f.message.To[0].ID, f.message.ID); isNotFound(err) && wasLoaded {
		f.message = store.Message{} // it has passed to a role's next holder, or expired
		return c.fateOf(v, ref, f)
	}
	switch standing.State {
	case wire.Refused: // see withdrawUnshared
		return store.Fate{State: wire.Refused, Reason: wire.NoRecipient}, err
	case wire.Declined:
		return store.Fate{State: wire.Declined}, err
	case wire.Read, wire.Replied:
		return store.Fate{State: wire.Read}, err
	case wire.Unread:
		return store.Fate{State: wire.Unread}, err
	case wire.Queued, wire.Kept, wire.Ended:
		return store.Fate{State: wire.Queued}, err
	}
	if standing.Held != "" {
		return store.Fate{State: wire.Held, Reason: wire.ForApproval}, err
	}
	return store.Fate{State: wire.Held, Reason: wire.ForSetting}, err
}

// takeReceipts believes the other end only about messages that were sent to it.
func (c *connection) takeReceipts(receipts []channel.Receipt) error {
	fates := map[store.Outgoing]store.Fate{}
	for _, receipt := range receipts[:min(len(receipts), maxReceipts)] {
		fate, ok := fateIn(receipt)
		if !ok {
			continue
		}
		m, err := c.Store.ByRef(receipt.Ref)
		if err != nil && !isNotFound(err) {
			return err
		}
		if fate.Reason == wire.LostThere && c.leavesOut(m.From.ID) { // post kept it back
			fate.Reason = wire.NotShared
		}
		for _, to := range m.To {
			if to.Ref == receipt.Ref && to.Link() == c.name {
				fates[store.Outgoing{To: to.ID, ID: m.ID}] = fate
			}
		}
	}
	return c.untilStored(func() error { return c.Store.NoteFates(fates) })
}

func fateIn(receipt channel.Receipt) (store.Fate, bool) {
	switch receipt.State {
	case wire.Queued, wire.Unread, wire.Read, wire.Declined:
		return store.Fate{State: receipt.State}, channel.IsID(receipt.Ref)
	case wire.Held, wire.Refused:
		return store.Fate{State: receipt.State, Reason: receipt.Reason}, channel.IsID(receipt.Ref) && receipt.Reason.Words() != ""
	}
	return store.Fate{}, false
}

func (c *connection) takeAwaited(list []channel.Receipt) error {
	for _, receipt := range list[:min(len(list), maxReceipts)] {
		if believed, ok := fateIn(receipt); ok {
			c.reports.ask(receipt.Ref, believed)
		}
	}
	events.Sleep(c.ctx, settleTime)
	return nil
}

// keepAwaited tells the other end what is believed here of the messages that it has stored.
func (c *connection) keepAwaited() error {
	news := c.Events.Listen(c.isOutgoing)
	defer news.Close()
	var last []channel.Receipt
	refs := map[store.Outgoing]string{} // spares loading each text again
	for isFirst := true; ; isFirst = false {
		list, err := c.awaited(refs)
		if err != nil {
			return err
		}
		if isFirst || !slices.Equal(list, last) {
			if err := c.channel.PutAwaited(list); err != nil {
				return err
			}
			last = list
		}
		if len(list) == 0 {
			clear(refs)
		}
		if !news.Wait(c.ctx, 0) || !events.Sleep(c.ctx, awaitedDelay) {
			return nil
		}
	}
}

func (c *connection) awaited(refs map[store.Outgoing]string) (list []channel.Receipt, err error) {
	unread, err := c.Store.UnreadThere(c.name)
	for _, out := range slices.Backward(unread) {
		delivery, err := c.Store.Delivery(out.To, out.ID)
		if err != nil || delivery.Queued {
			continue // expired, or not yet stored there
		}
		if refs[out] == "" {
			m, _ := c.Store.Message(out.ID) // if it has just expired, the other end skips the empty ref
			to, _ := m.Recipient(out.To)
			refs[out] = to.Ref
		}
		list = append(list, channel.Receipt{Ref: refs[out], State: delivery.There.State, Reason: delivery.There.Reason})
		if len(list) == maxReceipts {
			break
		}
	}
	return list, err
}
