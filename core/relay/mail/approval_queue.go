package mail

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Held returns the whole of a message that waits for approval.
func (g Gate) Held(id uint64) (api.HeldMessage, error) {
	held, err := g.Store.HeldMessage(id)
	return held, orNotHeld(err, id)
}

// Approve hands a held message on. With always, it also remembers its sender and recipients as
// pairs, and hands on what else waits between those.
func (g Gate) Approve(id uint64, always bool) (receipt api.Receipt, err error) {
	v, err := g.Roster.LookAfresh()
	if err != nil {
		return receipt, err
	}
	approved, others, err := g.holdsOf(id)
	if err != nil {
		return receipt, err
	}
	if slices.ContainsFunc(approved, func(held store.Held) bool { return v.ByID(held.To) == nil }) {
		return receipt, problem.Refuse(http.StatusGone, "session_ended", fmt.Sprintf("Run `relay decline %d`.", id), "the recipient of message %d ended too long ago", id)
	}
	if always {
		if receipt.Notices, err = g.approvePairs(v, approved); err != nil {
			return receipt, err
		}
		for _, held := range others {
			sender, recipient := v.ByID(held.From), v.ByID(held.To)
			if !held.ByLink && sender != nil && recipient != nil && g.isPair(*sender, *recipient) {
				approved = append(approved, held)
				receipt.Notices = append(receipt.Notices, fmt.Sprintf("That also approves message %d.", held.ID))
			}
		}
	}
	if err := g.release(v, approved); err != nil {
		return receipt, orNotHeld(err, id)
	}
	return g.completeReceipt(g.Roster.Latest(v), receipt, id), nil
}

// release takes approved messages out of the queue. A message whose recipient has ended is kept for
// that session's resume, or for its role's next holder.
func (g Gate) release(v roster.View, approved []store.Held) error {
	hasEnded := func(recipient string) bool { return !v.ByID(recipient).Live }
	for _, held := range approved {
		if hasEnded(held.To) {
			if err := g.Roster.MarkExpected(held.To); err != nil {
				return err
			}
		}
	}
	if err := g.Store.Release(approved, hasEnded); err != nil {
		return err
	}
	g.Roster.PassOnKept()
	return nil
}

// completeReceipt says where an approved message has gone.
func (g Gate) completeReceipt(v roster.View, receipt api.Receipt, id uint64) api.Receipt {
	m, _ := g.Store.Message(id) // it is approved all the same
	receipt.ID = id
	receipt.From = v.NameOf(m.From)
	receipt.To = []string{}
	for _, to := range m.To {
		if delivery, _ := g.Store.Delivery(to.ID, id); delivery.Pass != store.Approved {
			continue
		}
		receipt.To = append(receipt.To, v.NameOf(to.Identity))
		if recipient := v.ByID(to.ID); recipient == nil || !recipient.Live {
			receipt.Notices = append(receipt.Notices, fmt.Sprintf("@%s has ended. The message is kept until it is resumed, or its role has a new holder.", to.Name))
		} else if notice := v.WhyHeld(*recipient, m.From.ID); notice != "" {
			receipt.Notices = append(receipt.Notices, notice)
		}
	}
	return receipt
}

// approvePairs stores the pairs of one message's holds, and returns a sentence on each.
func (g Gate) approvePairs(v roster.View, approved []store.Held) (notices []string, _ error) {
	for _, held := range approved {
		if link, _ := store.SplitID(held.From); held.ByLink {
			return nil, problem.Refuse(http.StatusConflict, "held_by_link", fmt.Sprintf("Approve it without --always, or let in all from there with `relay link %s --accept all`.", link),
				"message %d is held by the level of the link to %s, which --always does not change", held.ID, link)
		}
		sender := v.ByID(held.From)
		if sender == nil || workplaceOf(*sender).Folder == "" || workplaceOf(*v.ByID(held.To)).Folder == "" {
			return nil, problem.Refuse(http.StatusConflict, "no_folder", "Approve it without --always.",
				"a pair is remembered by folder, and that of a session of message %d is no longer known", held.ID)
		}
	}
	for _, held := range approved {
		pair, err := g.Store.AddPair(workplaceOf(*v.ByID(held.From)), workplaceOf(*v.ByID(held.To)))
		if err != nil {
			return nil, err
		}
		notices = append(notices, fmt.Sprintf("From now on %s may prompt %s. `relay revoke %d` takes that back.", pair.From, pair.To, pair.ID))
	}
	return notices, nil
}

// Decline keeps a held message from its recipients for good. It stays in the log.
func (g Gate) Decline(id uint64) (api.HeldMessage, error) {
	shown, err := g.Held(id)
	if err != nil {
		return shown, err
	}
	declined, _, err := g.holdsOf(id)
	if err != nil {
		return shown, err
	}
	return shown, orNotHeld(g.Store.Refuse(declined, store.ReportedState{State: api.Declined, Reason: api.DeclinedHere}), id)
}

// Revoke takes back a pair. Its messages that are still unread are checked again.
func (g Gate) Revoke(id uint64) (api.Pair, error) {
	pair, err := g.Store.RemovePair(id)
	if errors.Is(err, store.ErrNotFound) {
		return pair, problem.Refuse(http.StatusNotFound, "not_found", "`relay revoke` lists them.", "there is no approved pair %d", id)
	}
	return pair, err
}

// holdsOf divides the queue into the holds of one message and the rest.
func (g Gate) holdsOf(id uint64) (own, others []store.Held, _ error) {
	all, err := g.Store.Holds()
	for _, held := range all {
		if held.ID == id {
			own = append(own, held)
		} else {
			others = append(others, held)
		}
	}
	if err == nil && len(own) == 0 {
		err = store.ErrNotFound
	}
	return own, others, orNotHeld(err, id)
}

func orNotHeld(err error, id uint64) error {
	if errors.Is(err, store.ErrNotFound) {
		return problem.Refuse(http.StatusNotFound, "not_found", "`relay approve` lists those that do.", "no message %d waits for approval", id)
	}
	return err
}
