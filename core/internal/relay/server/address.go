package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
)

// maxNotices keeps a post full of @annotations from drowning its receipt.
const maxNotices = 10

// draft is a message on its way into the store.
type draft struct {
	store.Message
	sender  member
	notices []string
	// doubtful is set when a name led nowhere or to a dead process, which a new scan may mend.
	doubtful bool
}

// address decides whom a message goes to.
func (s *server) address(c call, d *draft) error {
	has := c.query.Has
	switch {
	case has("channel") && !has("to") && !has("address") && !has("reply_to") && !has("later"):
		return s.addressPost(c, d)
	case has("to") != has("address") && !has("channel") && !has("thread_id"):
		return s.addressDirect(c, d)
	}
	return badRequest("say where the message goes: to=NAME or address=ADDRESS, with an optional reply_to; or channel=NAME, with an optional thread_id")
}

func (s *server) addressDirect(c call, d *draft) (err error) {
	if d.ReplyTo, err = c.number("reply_to"); err != nil {
		return err
	}
	later, err := c.number("later")
	if err != nil {
		return err
	}
	d.Later = later != 0
	typed := cmp.Or(c.query.Get("to"), c.query.Get("address"))
	name, _ := checkAddress(typed) // addressed reports a bad one
	recipient, err := c.addressed(typed, false)
	if d.ReplyTo != 0 {
		question, lookupErr := s.store.Message(d.ReplyTo)
		if !concerns(question, d.sender) {
			return notYours(lookupErr, "message")
		}
		// The name may have passed to another session since, which must not get the answer.
		if question.From.Name == name {
			recipient, err = c.withID(question.From.ID, name)
		}
		d.Chain = question.Chain + 1
	}
	d.doubtful = err != nil
	hasEnded := recipient.ID != "" && !recipient.live
	if err != nil && (!hasEnded || !d.Later) {
		return err
	}
	return s.addRecipient(c.snapshot, d, recipient, name)
}

func (s *server) addressPost(c call, d *draft) (err error) {
	if d.Channel, err = checkName(c.query.Get("channel"), "#"); err != nil {
		return err
	}
	starter, err := s.joinThread(c, d)
	if err != nil {
		return err
	}
	reach := func(name string, recipient member, err error) {
		d.doubtful = d.doubtful || err != nil
		if _, added := d.Recipient(recipient.ID); added || recipient.ID == d.sender.ID {
			return
		}
		if err == nil {
			err = s.addRecipient(c.snapshot, d, recipient, name)
		}
		if refused, ok := errors.AsType[*refusal](err); ok {
			d.notices = append(d.notices, "Not delivered: "+refused.body.Message+". "+refused.body.Hint)
		}
	}
	if starter.ID != "" {
		recipient, err := c.withID(starter.ID, starter.Name)
		reach(starter.Name, recipient, err)
	}
	known := c.names()
	for _, name := range mentions(d.Text) {
		if known[name] || len(d.notices) < maxNotices {
			recipient, err := c.named(name)
			reach(name, recipient, err)
		}
	}
	if len(d.To) == 0 {
		d.notices = slices.Insert(d.notices, 0, "The post reached nobody. It goes only to those it @mentions, and to whoever began its thread.")
	}
	return nil
}

// joinThread returns who began the thread that a post goes in, if it goes in one.
func (s *server) joinThread(c call, d *draft) (store.Party, error) {
	id, err := c.number("thread_id")
	if err != nil || id == 0 {
		return store.Party{}, err
	}
	post, err := s.store.Message(id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Party{}, err
	}
	if post.Channel != d.Channel {
		return store.Party{}, refuse(http.StatusNotFound, "not_found", "Post without a thread.", "#%s has no post %d", d.Channel, id)
	}
	d.Thread = post.Root()
	d.Chain = post.Chain + 1
	root, err := s.store.Message(d.Thread)
	if errors.Is(err, store.ErrNotFound) {
		return store.Party{}, nil // it has expired
	}
	return root.From, err
}

// addRecipient turns a message away rather than accept one that the session would drop.
func (s *server) addRecipient(v snapshot, d *draft, m member, calledBy string) error {
	d.doubtful = d.doubtful || m.unreachable.Cause != "" || m.hasDied()
	obstacle, notice := s.obstacle(m)
	if obstacle.Refuses {
		return refuse(http.StatusConflict, "refused", obstacle.Fix, "%s", m.obstructedBy(obstacle))
	}
	for _, notice := range []string{notice, m.absence(), s.move(v, d.sender, &m, calledBy)} {
		if notice != "" {
			d.notices = append(d.notices, notice)
		}
	}
	recipient := store.Recipient{Party: m.Party}
	if m.isSession() {
		recipient.Ref = store.NewID()
	}
	d.To = append(d.To, recipient)
	return nil
}

// absence says why nobody may see a message to a member soon, or returns "".
func (m *member) absence() string {
	switch {
	case !m.live:
		return fmt.Sprintf("@%s has ended. The message is kept until it is resumed.", m.Name)
	case m.isAway():
		return fmt.Sprintf("@%s was last here on %s.", m.Name, m.Seen.Format(time.DateOnly))
	}
	return ""
}

// move tells a sender, once, that a name leads to another place than it did. That happens only
// when the person gives the name again, or takes the session elsewhere.
func (s *server) move(v snapshot, sender member, m *member, name string) string {
	before := v.members.lastEnded(func(other *member) bool { return other.answersTo(name) && other.Folder != "" })
	if before == nil || before.samePlace(m) {
		before = &member{Agent: m.Agent}
	}
	if !m.live || before.samePlace(m) && cmp.Or(m.folder, m.Folder) == m.Folder {
		return ""
	}
	recent, _ := s.store.Recent(m.ID, m.Joined) // at worst the sender is told again
	if slices.ContainsFunc(recent, func(delivery store.Delivery) bool { return delivery.From == sender.ID }) {
		return ""
	}
	return fmt.Sprintf("@%s is now %s. Before, it was %s.", cmp.Or(name, m.Name), m.describe(), before.describe())
}

// names returns every name that is or was someone's.
func (v snapshot) names() map[string]bool {
	all := map[string]bool{}
	for i := range v.members {
		m := &v.members[i]
		all[m.Name] = true
		all[m.Derived] = true
		all[alias(m.Given)] = true
	}
	return all
}
