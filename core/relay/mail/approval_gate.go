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

// IsExempt reports whether a message may reach a recipient whatever mode the recipient is in.
func (g Gate) IsExempt(recipient roster.Agent, d store.Delivery) bool {
	if d.IsWithheld() {
		return false
	}
	if !d.Unread { // it was checked at the read, and the session has seen the text by now
		return true
	}
	if d.Pass != "" || d.Rights == api.Free || d.From == recipient.ID || !recipient.IsSession() || recipient.Claims == api.Person {
		return true
	}
	sender := g.Roster.ByID(d.From)
	if sender == nil {
		return d.From == string(api.PurposeNotice)
	}
	return !sender.IsSession() || g.isPair(*sender, recipient)
}

// Passes reports whether a message may reach a recipient as the recipient is now.
func (g Gate) Passes(recipient roster.Agent, d store.Delivery) bool {
	if d.IsWithheld() {
		return false
	}
	if d.Rights.Covers(recipient.Rights) || g.IsExempt(recipient, d) {
		return true
	}
	checks, err := g.Store.ChecksRights()
	return err == nil && !checks
}

// PassOrHold is Passes, but it also holds a message that does not pass, and tells the people. It is
// called as a message is sent, as it is handed over and as it is read, since a mode can change.
func (g Gate) PassOrHold(recipient roster.Agent, d store.Delivery) (passes bool, _ error) {
	if g.Passes(recipient, d) {
		return true, nil
	}
	if d.IsWithheld() {
		return false, nil
	}
	notice, err := g.holdNotice(d.From, recipient)
	if err != nil {
		return false, err
	}
	return false, g.Store.HoldForRights(recipient.ID, d.ID, recipient.Rights, notice)
}

// visible leaves out of a listing what was sent to a session and may not reach it now. It holds
// nothing, since looking at a listing changes nothing.
func (g Gate) visible(reader roster.Agent, listing []store.Message) []store.Message {
	return slices.DeleteFunc(listing, func(m store.Message) bool {
		if _, isRecipient := m.Recipient(reader.ID); !isRecipient || !reader.IsSession() {
			return false
		}
		d, err := g.Store.Delivery(reader.ID, m.ID)
		return err != nil || !g.Passes(reader, d)
	})
}

// holdNotice prepares the notice of a held message, which has none of its text.
func (g Gate) holdNotice(senderID string, recipient roster.Agent) (store.NoticeOfHold, error) {
	sender := "a session that has ended"
	if known := g.Roster.ByID(senderID); known != nil {
		sender = "@" + known.Name
	}
	people, err := g.Roster.PeopleToNotify()
	return func(id uint64, reason string) store.Message {
		return store.NewNotice(fmt.Sprintf("A message from %s to @%s waits for approval. %s "+
			"Read it with `relay approve`, then run `relay approve %d` or `relay decline %[4]d`.", sender, recipient.Name, reason, id), people...)
	}, err
}

func (g Gate) isPair(sender, recipient roster.Agent) bool {
	from, to := workplaceOf(sender), workplaceOf(recipient)
	pairs, _ := g.Store.Pairs() // what cannot be read approves nothing
	return slices.ContainsFunc(pairs, func(pair api.Pair) bool { return pair.From == from && pair.To == to })
}

func workplaceOf(session roster.Agent) api.Workplace {
	if link := session.Link(); link != "" {
		return api.Workplace{Tool: session.Claims, Folder: session.FolderThere, Link: link}
	}
	return api.Workplace{Tool: session.Kind, Folder: session.CurrentFolder()}
}
