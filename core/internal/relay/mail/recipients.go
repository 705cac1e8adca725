package mail

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/address"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
)

// maxNotices keeps a post full of @annotations from drowning its receipt.
const maxNotices = 10

// envelope is a message on its way into the store.
type envelope struct {
	store.Message
	view      roster.View
	sender    roster.Member
	notices   []string
	unreached bool // a name led nowhere, or to a session that is dead or has no inbox
}

// addressIn decides whom a message goes to.
func (o *Office) addressIn(v roster.View, sender roster.Member, draft Draft) (*envelope, error) {
	e := &envelope{Message: store.Message{From: sender.Party, Text: draft.Text, Files: draft.Files}, view: v, sender: sender}
	if draft.Channel != "" {
		return e, o.addressPost(e, draft)
	}
	return e, o.addressDirect(e, draft)
}

func (o *Office) addressDirect(e *envelope, draft Draft) error {
	e.ReplyTo = draft.ReplyTo
	e.Later = draft.Later
	name, _ := address.Parse(draft.To) // Addressed reports a bad one
	recipient, err := e.view.Addressed(draft.To)
	if e.ReplyTo != 0 {
		question, lookupErr := o.Store.Message(e.ReplyTo)
		if !concerns(question, e.sender) {
			return NotYours(lookupErr, "message")
		}
		// The name may have passed to another session since, which must not get the answer.
		if question.From.Name == name {
			recipient, err = e.view.WithID(question.From.ID, name)
		}
		e.Chain = question.Chain + 1
	}
	e.unreached = err != nil
	hasEnded := recipient.ID != "" && !recipient.Live
	if err != nil && (!hasEnded || !e.Later) {
		return err
	}
	return o.addRecipient(e, recipient, name)
}

func (o *Office) addressPost(e *envelope, draft Draft) (err error) {
	if e.Channel, err = address.Channel(draft.Channel); err != nil {
		return err
	}
	starter, err := o.joinThread(e, draft.Thread)
	if err != nil {
		return err
	}
	reach := func(name string, recipient roster.Member, err error) {
		e.unreached = e.unreached || err != nil
		if _, added := e.Recipient(recipient.ID); added || recipient.ID == e.sender.ID {
			return
		}
		if err == nil {
			err = o.addRecipient(e, recipient, name)
		}
		if refused, ok := errors.AsType[*refusal.Error](err); ok {
			e.notices = append(e.notices, "Not delivered: "+refused.Message+". "+refused.Hint)
		}
	}
	if starter.ID != "" {
		recipient, err := e.view.WithID(starter.ID, starter.Name)
		reach(starter.Name, recipient, err)
	}
	known := e.view.Names()
	for _, name := range address.Mentions(e.Text) {
		if known[name] || len(e.notices) < maxNotices {
			recipient, err := e.view.Named(name)
			reach(name, recipient, err)
		}
	}
	if len(e.To) == 0 {
		e.notices = slices.Insert(e.notices, 0, "The post reached nobody. It goes only to those it @mentions, and to whoever began its thread.")
	}
	return nil
}

// joinThread returns who began the thread that a post goes in, if it goes in one.
func (o *Office) joinThread(e *envelope, id uint64) (store.Party, error) {
	if id == 0 {
		return store.Party{}, nil
	}
	post, err := o.Store.Message(id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Party{}, err
	}
	if post.Channel != e.Channel {
		return store.Party{}, refusal.New(refusal.NotFound, "not_found", "Post without a thread.", "#%s has no post %d", e.Channel, id)
	}
	e.Thread = post.Root()
	e.Chain = post.Chain + 1
	root, err := o.Store.Message(e.Thread)
	if errors.Is(err, store.ErrNotFound) {
		return store.Party{}, nil // it has expired
	}
	return root.From, err
}

// addRecipient turns a message away rather than accept one that the session would drop.
func (o *Office) addRecipient(e *envelope, m roster.Member, calledBy string) error {
	e.unreached = e.unreached || m.Unreachable.Cause != "" || m.HasDied()
	if obstacle := e.view.Obstacle(m); obstacle.Refuses {
		return refusal.New(refusal.Conflict, "refused", obstacle.Fix, "%s", obstacle.Cause)
	}
	if err := o.crossLink(e, m); err != nil {
		return err
	}
	for _, notice := range []string{e.view.Notice(m), absence(m), o.moveNotice(e, m, calledBy)} {
		if notice != "" {
			e.notices = append(e.notices, notice)
		}
	}
	recipient := store.Recipient{Party: m.Party}
	if m.IsSession() {
		recipient.Ref = store.NewID()
	}
	e.To = append(e.To, recipient)
	return nil
}

// absence says why nobody may see a message to a member soon, or returns "".
func absence(m roster.Member) string {
	switch {
	case !m.Live:
		return fmt.Sprintf("@%s has ended. The message is kept until it is resumed.", m.Name)
	case m.IsAway():
		return fmt.Sprintf("@%s was last here on %s.", m.Name, m.Seen.Format(time.DateOnly))
	}
	return ""
}

// moveNotice tells each sender once that a name leads to another place than it did.
func (o *Office) moveNotice(e *envelope, m roster.Member, name string) string {
	notice := e.view.Moved(m, name)
	if notice == "" {
		return ""
	}
	recent, _ := o.Store.Recent(m.ID, m.Joined) // at worst the sender is told again
	if slices.ContainsFunc(recent, func(delivery store.Delivery) bool { return delivery.From == e.sender.ID }) {
		return ""
	}
	return notice
}
