package mail

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// maxNotices keeps a post full of @annotations from drowning its receipt.
	maxNotices = 10
	// maxRecipients bounds the turns that one direct message can start.
	maxRecipients = 30
)

// envelope is a message on its way into the store.
type envelope struct {
	store.Message
	view      roster.View
	sender    roster.Agent
	parent    store.Message // what it replies to, or follows in a thread
	notices   []string
	unreached bool // a name led nowhere, or to a session that is dead or has no inbox
}

// addressIn decides whom a message goes to.
func (o *Office) addressIn(v roster.View, sender roster.Agent, draft Draft) (*envelope, error) {
	e := &envelope{Message: store.Message{From: sender.Identity, Text: draft.Text, Files: draft.Files, Purpose: draft.Purpose, Label: draft.Label}, view: v, sender: sender}
	if draft.Channel != "" {
		return e, o.addressPost(e, draft)
	}
	return e, o.addressDirect(e, draft)
}

// addressDirect goes on past those of several recipients that it cannot reach, and says so.
func (o *Office) addressDirect(e *envelope, draft Draft) (err error) {
	e.ReplyTo = draft.ReplyTo
	e.Later = draft.Later
	e.Ask = draft.Ask
	if e.ReplyTo != 0 {
		if e.parent, err = o.Store.Message(e.ReplyTo); !concerns(e.parent, e.sender) {
			return NotYours(err, "message")
		}
	}
	if strings.TrimPrefix(draft.To, "@") == api.NoticeSender || e.parent.Purpose == api.PurposeNotice {
		return problem.Refuse(http.StatusBadRequest, "no_answer", "To write to someone whom it names, send to them with no reply_to.", "a notice takes no answer")
	}
	addresses, err := e.expand(draft.To)
	if err != nil {
		return err
	}
	var firstErr error
	for _, target := range addresses {
		err := o.addAddressed(e, target.Address)
		firstErr = cmp.Or(firstErr, err)
		if err := e.passOver(err); err != nil {
			return err
		}
	}
	if len(e.To) == 0 {
		return firstErr
	}
	return nil
}

// expand returns the addresses in a list, with a session's @repo spelled out.
func (e *envelope) expand(list string) ([]api.Target, error) {
	addresses, hasGroup := e.view.GroupsFor(e.sender).Expand(e.view.Split(list))
	if len(addresses) == 0 {
		e.unreached = true
		return nil, problem.Refuse(http.StatusNotFound, "no_recipient", "List the agents, and choose by name.", "this repository has no other session")
	}
	if len(addresses) > maxRecipients {
		return nil, problem.BadRequest("a message goes to at most %d recipients", maxRecipients)
	}
	if hasGroup || len(addresses) > 1 { // even if only one of them is reached
		e.Purpose = cmp.Or(e.Purpose, api.PurposeAside)
	}
	return addresses, nil
}

func (o *Office) addAddressed(e *envelope, typed string) error {
	name, _ := api.ParseAddress(typed) // Addressed reports a bad one
	recipient, err := e.view.Addressed(typed)
	// The name may have passed to another session since, which must not get the answer.
	if e.ReplyTo != 0 && e.parent.From.Name == name {
		recipient, err = e.view.WithID(e.parent.From.ID, name)
	}
	e.unreached = e.unreached || err != nil
	hasEnded := recipient.ID != "" && !recipient.Live
	if err != nil && (!hasEnded || !e.Later) {
		if _, linkErr := o.checkLink(e.sender, recipient); linkErr != nil {
			return linkErr // it only seems to have ended, as its link is gone
		}
		return err
	}
	return o.addRecipient(e, recipient, name)
}

// passOver turns a refusal for one recipient into a notice, and returns any other error.
func (e *envelope) passOver(err error) error {
	refused, isRefusal := problem.AsRefusal(err)
	if !isRefusal {
		return err
	}
	e.notices = append(e.notices, "Not delivered: "+refused.Error()+". "+refused.Hint)
	return nil
}

func (o *Office) addressPost(e *envelope, draft Draft) (err error) {
	if e.Channel, err = api.ParseChannel(draft.Channel); err != nil {
		return err
	}
	starter, err := o.joinThread(e, draft.Thread)
	if err != nil {
		return err
	}
	reach := func(name string, recipient roster.Agent, err error) {
		e.unreached = e.unreached || err != nil
		if recipient.ID == e.sender.ID {
			return
		}
		if err == nil {
			err = o.addRecipient(e, recipient, name)
		}
		_ = e.passOver(err) // neither step fails but by refusing
	}
	if starter.ID != "" {
		recipient, err := e.view.WithID(starter.ID, starter.Name)
		reach(starter.Name, recipient, err)
	}
	known := e.view.Names()
	for _, name := range api.Mentions(e.Text) {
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
func (o *Office) joinThread(e *envelope, id uint64) (store.Identity, error) {
	if id == 0 {
		return store.Identity{}, nil
	}
	post, err := o.Store.Message(id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Identity{}, err
	}
	if post.Channel != e.Channel {
		return store.Identity{}, problem.Refuse(http.StatusNotFound, "not_found", "Post without a thread.", "#%s has no post %d", e.Channel, id)
	}
	e.Thread = post.Root()
	e.parent = post
	root, err := o.Store.Message(e.Thread)
	if errors.Is(err, store.ErrNotFound) {
		return store.Identity{}, nil // it has expired
	}
	return root.From, err
}

// addRecipient turns a message away rather than accept one that the session would drop.
func (o *Office) addRecipient(e *envelope, m roster.Agent, calledBy string) error {
	if _, added := e.Recipient(m.ID); added {
		return nil
	}
	if e.sender.Paused && !e.view.IsPerson(m.ID) {
		return problem.Refuse(http.StatusForbidden, "paused", "End your turn, and tell your user what is left to send. They lift the pause with `relay resume "+e.sender.Name+"`.",
			"this session is paused, so it can message only people")
	}
	e.unreached = e.unreached || m.Unreachable.Cause != "" || m.HasDied()
	if obstacle := e.view.Obstacle(m); obstacle.Refuses {
		return problem.Refuse(http.StatusConflict, "refused", obstacle.Hint, "%s", obstacle.Cause)
	}
	linkIsDown, err := o.checkLink(e.sender, m)
	if err != nil {
		return err
	}
	for _, notice := range []string{linkIsDown, e.view.Notice(m, e.sender.ID), absence(m), o.moveNotice(e, m, calledBy)} {
		if notice != "" {
			e.notices = append(e.notices, notice)
		}
	}
	e.To = append(e.To, m.AsRecipient())
	return nil
}

// absence says why nobody may see a message to a member soon, or returns "".
func absence(m roster.Agent) string {
	switch {
	case !m.Live:
		return fmt.Sprintf("@%s has ended. The message is kept until it is resumed.", m.Name)
	case m.IsAway():
		return fmt.Sprintf("@%s was last here on %s.", m.Name, m.Seen.Format(time.DateOnly))
	}
	return ""
}

// moveNotice tells each sender once that a name leads to another place than it did.
func (o *Office) moveNotice(e *envelope, m roster.Agent, name string) string {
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

// addressIncoming addresses a message from another machine to its one recipient.
func (o *Office) addressIncoming(v roster.View, m store.Message, sender, recipient roster.Agent) (*envelope, error) {
	e := &envelope{Message: m, view: v, sender: sender}
	e.From = sender.Identity
	e.parent, _ = o.Store.Message(e.ReplyTo) // there may be none, or it has been deleted
	return e, o.addRecipient(e, recipient, "")
}
