package mail

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// Gate keeps a session from borrowing another's rights. A message to a session that may do more than
// its sender is held until a person approves it. Messages that a link's terms hold wait in the same
// queue. Gate has no state of its own.
type Gate struct {
	Store  *store.Store
	Roster *roster.Roster
}

// IsExempt reports whether a message may reach a recipient whatever rights the recipient has. That
// is so if the message has a pass, if its sender is free, a person or the relay, if its recipient is
// a person or the sender, or if the two are an approved pair.
func (g Gate) IsExempt(recipient roster.Agent, d store.Delivery) bool {
	if d.IsWithheld() {
		return false
	}
	if !d.Unread { // it was checked at the read, and the session has seen the text by now
		return true
	}
	if d.Pass != "" || d.Rights == api.Free || d.From == recipient.ID || !recipient.IsSession() || recipient.ClaimedKind == api.Person {
		return true
	}
	sender := g.Roster.ByID(d.From)
	if sender == nil {
		return d.From == string(api.PurposeNotice) // the sender's id in a notice from the relay
	}
	return !sender.IsSession() || g.isPair(*sender, recipient)
}

// passes reports whether a message may reach a recipient as the recipient is now.
func (g Gate) passes(recipient roster.Agent, d store.Delivery) bool {
	if d.IsWithheld() {
		return false
	}
	if d.Rights.Covers(recipient.Rights) || g.IsExempt(recipient, d) {
		return true
	}
	checks, err := g.Store.ChecksRights()
	return err == nil && !checks
}

// PassOrHold reports whether a message may reach a recipient now. If not, it holds the message for
// approval and sends the people a notice. A session's rights can change at any time, so it is called
// when a message is sent, when it is handed over, and when it is read.
func (g Gate) PassOrHold(recipient roster.Agent, d store.Delivery) (bool, error) {
	if g.passes(recipient, d) {
		return true, nil
	}
	if d.IsWithheld() {
		return false, nil
	}
	notice, err := g.holdNotice(d.From, recipient.Name)
	if err != nil {
		return false, err
	}
	return false, g.Store.HoldForRights(recipient.ID, d.ID, recipient.Rights, notice)
}

// ApplyLevel holds the unread messages from a link that came under a higher level than it has now.
// Their pointers are then not handed over or repeated, and one that has been handed over reads nothing.
func (g Gate) ApplyLevel(link string, level api.Accept) error {
	applied, err := g.Store.AppliedLevel(link)
	if err != nil {
		return err
	}
	var waiting []store.Message
	if applied == "" || !level.Covers(applied) {
		if waiting, err = g.Store.UnreadFrom(link); err != nil {
			return err
		}
	}
	for _, m := range waiting {
		// An earlier release stored no level. Its messages stay as it left them until the level is lowered.
		if needs := m.Origin.Needs; level.Covers(needs) && (needs != "" || applied == "") {
			continue
		}
		notice, err := g.holdNotice(m.From.ID, m.To[0].Name)
		if err != nil {
			return err
		}
		if err := g.Store.HoldForLink(m.To[0].ID, m.ID, notice); err != nil {
			return err
		}
	}
	return g.Store.SetAppliedLevel(link, level)
}

// visible leaves out of a listing what was sent to a session and may not reach it now. It holds
// nothing, and marks nothing as read. But the session will have seen the rest, which therefore can
// no longer be withdrawn from it.
func (g Gate) visible(reader roster.Agent, listing []store.Message) []store.Message {
	var unseen []store.Message
	isLeftOut := map[uint64]bool{}
	for _, m := range listing {
		if _, isRecipient := m.Recipient(reader.ID); !isRecipient || !reader.IsSession() {
			continue
		}
		switch d, err := g.Store.Delivery(reader.ID, m.ID); {
		case err != nil || !g.passes(reader, d):
			isLeftOut[m.ID] = true
		case d.Unread && !d.Shown:
			isLeftOut[m.ID] = true
			unseen = append(unseen, m)
		}
	}
	shown, _ := g.Store.NoteShown([]string{reader.ID}, unseen...) // what cannot be noted is left out
	for _, m := range shown {
		delete(isLeftOut, m.ID)
	}
	return slices.DeleteFunc(listing, func(m store.Message) bool { return isLeftOut[m.ID] })
}

// holdNotice prepares the notice that tells people of a held message. It quotes none of the message.
func (g Gate) holdNotice(senderID, recipientName string) (store.NoticeOfHold, error) {
	sender := "a session that has ended"
	if known := g.Roster.ByID(senderID); known != nil {
		sender = "@" + known.Name
	}
	people, err := g.Roster.PeopleToNotify()
	return func(id uint64, reason string) store.Message {
		return store.NewNotice(fmt.Sprintf("A message from %s to @%s waits for approval. %s "+
			"Read it with `relay approve`, then run `relay approve %d` or `relay decline %[4]d`.", sender, recipientName, reason, id), people...)
	}, err
}

func (g Gate) isPair(sender, recipient roster.Agent) bool {
	from, to := workplaceOf(sender), workplaceOf(recipient)
	pairs, _ := g.Store.Pairs() // what cannot be read approves nothing
	return slices.ContainsFunc(pairs, func(pair api.Pair) bool { return pair.From == from && pair.To == to })
}

func workplaceOf(session roster.Agent) api.Workplace {
	if link := session.Link(); link != "" {
		return api.Workplace{Tool: session.ClaimedKind, Folder: session.FolderThere, Link: link}
	}
	return api.Workplace{Tool: session.Kind, Folder: session.CurrentFolder()}
}
