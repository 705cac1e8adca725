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

// submission is the working state of one call of Submit or Receive: the message as it will be stored,
// and what has been learned while addressing it.
type submission struct {
	store.Message
	view      roster.View
	sender    roster.Agent
	parent    store.Message // what it replies to, or follows in a thread
	notices   []string
	skipped   []api.Skipped
	unreached bool // a name led nowhere, or to a session that is dead or has no inbox
}

// addressIn decides whom a message goes to.
func (o *Office) addressIn(v roster.View, sender roster.Agent, draft Draft) (*submission, error) {
	s := &submission{Message: store.Message{From: sender.Identity, Text: draft.Text, Files: draft.Files, Purpose: draft.Purpose, Label: draft.Label}, view: v, sender: sender}
	s.FYI = draft.FYI
	if draft.Channel != "" {
		return s, o.addressPost(s, draft)
	}
	return s, o.addressDirect(s, draft)
}

// addressDirect addresses a direct message. If there are several recipients, it skips those that
// cannot be reached and adds a notice for each.
func (o *Office) addressDirect(s *submission, draft Draft) (err error) {
	s.ReplyTo = draft.ReplyTo
	s.Later = draft.Later
	s.Ask, s.Waits, s.Automatic = draft.Ask, draft.Waits, draft.Automatic
	if s.ReplyTo != 0 {
		if s.parent, err = o.Store.Message(s.ReplyTo); !isSenderOrRecipient(s.parent, s.sender) {
			return notYours(err, "message")
		}
	}
	if strings.TrimPrefix(draft.To, "@") == api.NoticeSender || s.parent.Purpose == api.PurposeNotice {
		return problem.Refuse(http.StatusBadRequest, "no_answer", "To write to someone whom it names, send to them with no reply_to.", "a notice takes no answer")
	}
	addresses, err := s.expand(draft.To)
	if err != nil {
		return err
	}
	var firstErr error
	for _, target := range addresses {
		err := o.addAddressed(s, target.Address)
		firstErr = cmp.Or(firstErr, err)
		if refused, isRefusal := problem.AsRefusal(err); isRefusal && draft.Broadcast {
			s.skipped = append(s.skipped, api.Skipped{To: target.Address, Error: refused})
		} else if err := s.skipRefused(err); err != nil {
			return err
		}
	}
	if len(s.To) == 0 && !draft.Broadcast {
		return firstErr
	}
	return nil
}

// expand returns the addresses in a list, with @repo replaced by its sessions.
func (s *submission) expand(list string) ([]api.Target, error) {
	addresses, hasGroup := s.view.GroupsFor(s.sender).Expand(s.view.SplitAddresses(list))
	if len(addresses) == 0 {
		s.unreached = true
		return nil, problem.Refuse(http.StatusNotFound, "no_recipient", "List the agents, and choose by name.", "this repository has no other session")
	}
	if len(addresses) > maxRecipients && s.sender.IsSession() {
		return nil, problem.BadRequest("a message goes to at most %d recipients", maxRecipients)
	}
	if hasGroup || len(addresses) > 1 { // even if only one of them is reached
		s.Purpose = cmp.Or(s.Purpose, api.PurposeAside)
	}
	return addresses, nil
}

func (o *Office) addAddressed(s *submission, typed string) error {
	name, _ := api.ParseAddress(typed) // Addressed reports a bad one
	recipient, err := s.view.Addressed(typed)
	// The name may have passed to another session since, which must not get the answer.
	if s.ReplyTo != 0 && s.parent.From.Name == name {
		recipient, err = s.view.LiveByID(s.parent.From.ID, name)
	}
	s.unreached = s.unreached || err != nil
	hasEnded := recipient.ID != "" && !recipient.Live
	if err != nil && (!hasEnded || !s.Later) {
		if _, linkErr := o.checkLink(s.sender, recipient); linkErr != nil {
			return linkErr // it only seems to have ended, as its link is gone
		}
		return err
	}
	return o.addRecipient(s, recipient, name)
}

// skipRefused turns a refusal for one recipient into a notice, and returns any other error.
func (s *submission) skipRefused(err error) error {
	refused, isRefusal := problem.AsRefusal(err)
	if !isRefusal {
		return err
	}
	s.notices = append(s.notices, "Not delivered: "+refused.Error()+". "+refused.Hint)
	return nil
}

func (o *Office) addressPost(s *submission, draft Draft) (err error) {
	if s.Channel, err = api.ParseChannel(draft.Channel); err != nil {
		return err
	}
	starter, err := o.joinThread(s, draft.Thread)
	if err != nil {
		return err
	}
	reach := func(name string, recipient roster.Agent, err error) {
		s.unreached = s.unreached || err != nil
		if recipient.ID == s.sender.ID {
			return
		}
		if err == nil {
			err = o.addRecipient(s, recipient, name)
		}
		_ = s.skipRefused(err) // neither step fails but by refusing
	}
	if starter.ID != "" {
		recipient, err := s.view.LiveByID(starter.ID, starter.Name)
		reach(starter.Name, recipient, err)
	}
	known := s.view.KnownNames()
	for _, name := range api.Mentions(s.Text) {
		if known[name] || len(s.notices) < maxNotices {
			recipient, err := s.view.Named(name)
			reach(name, recipient, err)
		}
	}
	if len(s.To) == 0 {
		s.notices = slices.Insert(s.notices, 0, "The post reached nobody. It goes only to those it @mentions, and to whoever began its thread.")
	}
	return nil
}

// joinThread returns who began the thread that a post goes in, if it goes in one.
func (o *Office) joinThread(s *submission, id uint64) (store.Identity, error) {
	if id == 0 {
		return store.Identity{}, nil
	}
	post, err := o.Store.Message(id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Identity{}, err
	}
	if post.Channel != s.Channel {
		return store.Identity{}, problem.Refuse(http.StatusNotFound, "not_found", "Post without a thread.", "#%s has no post %d", s.Channel, id)
	}
	s.Thread = post.Root()
	s.parent = post
	root, err := o.Store.Message(s.Thread)
	if errors.Is(err, store.ErrNotFound) {
		return store.Identity{}, nil // it has expired
	}
	return root.From, err
}

// addRecipient adds an agent to the message, with any notices about it. It refuses a session that
// would drop the message, so that the sender learns of that at once.
func (o *Office) addRecipient(s *submission, agent roster.Agent, calledBy string) error {
	if _, added := s.Recipient(agent.ID); added {
		return nil
	}
	if s.sender.Paused && !s.view.IsPerson(agent.ID) {
		return problem.Refuse(http.StatusForbidden, "paused", "End your turn, and tell your user what is left to send. They lift the pause with `relay resume "+s.sender.Name+"`.",
			"this session is paused, so it can message only people")
	}
	s.unreached = s.unreached || agent.Unreachable.Cause != "" || agent.HasDied()
	if obstacle := s.view.Obstacle(agent); obstacle.Refuses {
		return problem.Refuse(http.StatusConflict, "refused", obstacle.Hint, "%s", obstacle.Cause)
	}
	linkIsDown, err := o.checkLink(s.sender, agent)
	if err != nil {
		return err
	}
	for _, notice := range []string{linkIsDown, s.view.WhyHeld(agent, s.sender.ID), absenceNotice(agent), o.moveNotice(s, agent, calledBy)} {
		if notice != "" {
			s.notices = append(s.notices, notice)
		}
	}
	s.To = append(s.To, agent.AsRecipient())
	return nil
}

// absenceNotice says why nobody may see a message to an agent soon, or returns "".
func absenceNotice(agent roster.Agent) string {
	switch {
	case !agent.Live:
		return fmt.Sprintf("@%s has ended. The message is kept until it is resumed.", agent.Name)
	case agent.IsAway():
		return fmt.Sprintf("@%s was last here on %s.", agent.Name, agent.Seen.Format(time.DateOnly))
	}
	return ""
}

// moveNotice tells each sender once that a name leads to another place than it did.
func (o *Office) moveNotice(s *submission, agent roster.Agent, name string) string {
	notice := s.view.MoveWarning(agent, name)
	if notice == "" {
		return ""
	}
	recent, _ := o.Store.Recent(agent.ID, agent.Joined) // at worst the sender is told again
	if slices.ContainsFunc(recent, func(delivery store.Delivery) bool { return delivery.From == s.sender.ID }) {
		return ""
	}
	return notice
}

// addressIncoming addresses a message from another machine to its one recipient.
func (o *Office) addressIncoming(v roster.View, m store.Message, sender, recipient roster.Agent) (*submission, error) {
	s := &submission{Message: m, view: v, sender: sender}
	s.From = sender.Identity
	s.parent, _ = o.Store.Message(s.ReplyTo) // there may be none, or it has been deleted
	return s, o.addRecipient(s, recipient, "")
}
