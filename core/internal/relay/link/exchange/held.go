package exchange

import (
	"fmt"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/mail"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// maxHeld is how many messages of one link may wait for approval.
const maxHeld = 100

// heldFrom returns the start of each of a link's messages that waits for approval, oldest first.
// With "", it returns those of every link.
func (s *Service) heldFrom(link string) []wire.HeldMessage {
	s.deciding.Lock()
	defer s.deciding.Unlock()
	all := append([]wire.HeldMessage{}, s.held...)
	return slices.DeleteFunc(all, func(m wire.HeldMessage) bool { return link != "" && m.Link != link })
}

func (s *Service) listAsHeld(m store.Message) {
	start := s.summary(m)
	start.Text = fmt.Sprintf("%.200s", m.Text)
	s.held = append(s.held, start)
}

func (s *Service) summary(m store.Message) wire.HeldMessage {
	return wire.HeldMessage{
		ID: m.ID, Link: m.Origin.Link, From: m.From.Name, To: m.To[0].Name,
		Text: m.Text, Size: len(m.Text), Sent: m.Origin.Written, Files: s.Store.Present(m).Files,
	}
}

func (s *Service) hold(m store.Message) error {
	s.deciding.Lock()
	defer s.deciding.Unlock()
	m.Sent = time.Now().UTC()
	if err := s.Store.Hold(&m); err != nil {
		return err
	}
	s.listAsHeld(m)
	if err := s.page(m); err != nil { // `relay links` lists it all the same
		s.Log.Error("telling of a held message", "error", err)
	}
	return nil
}

// page tells the people here that a message waits for them to decide.
func (s *Service) page(m store.Message) error {
	v, err := s.Roster.Look()
	if err != nil {
		return err
	}
	notice := mail.Notice(fmt.Sprintf("A message from @%s to @%s waits for approval. See it with `relay links`, then run `relay approve %d` or `relay decline %[3]d`.",
		m.From.Name, m.To[0].Name, m.ID), v.People()...)
	return s.Store.Add(&notice)
}

// Held returns the whole of a message that waits for approval.
func (s *Service) Held(id uint64) (wire.HeldMessage, error) {
	m, err := s.loadHeld(id)
	if err != nil {
		return wire.HeldMessage{}, err
	}
	return s.summary(m), nil
}

func (s *Service) loadHeld(id uint64) (store.Message, error) {
	m, err := s.Store.HeldMessage(id)
	if isNotFound(err) {
		return m, refusal.New(refusal.NotFound, "not_found", "`relay links` lists those that do.", "no message %d waits for approval", id)
	}
	return m, err
}

// Approve hands a held message to its session. It gets a new id, as it enters the log only now.
func (s *Service) Approve(id uint64) (wire.Receipt, error) {
	s.deciding.Lock()
	defer s.deciding.Unlock()
	m, err := s.loadHeld(id)
	if err != nil {
		return wire.Receipt{}, err
	}
	v, err := s.Roster.LookAfresh()
	if err != nil {
		return wire.Receipt{}, err
	}
	sender, recipient := v.ByID(m.From.ID), v.ByID(m.To[0].ID)
	if sender == nil || recipient == nil {
		return wire.Receipt{}, refusal.New(refusal.Gone, "session_ended", fmt.Sprintf("Run `relay decline %d`.", id),
			"@%s or @%s ended too long ago", m.From.Name, m.To[0].Name)
	}
	receipt, err := s.Mail.Receive(v, *sender, *recipient, m)
	if err == nil {
		s.decided(m)
	}
	return receipt, err
}

// Decline drops a held message, and has its sender told.
func (s *Service) Decline(id uint64) (wire.HeldMessage, error) {
	s.deciding.Lock()
	defer s.deciding.Unlock()
	m, err := s.loadHeld(id)
	if err != nil {
		return wire.HeldMessage{}, err
	}
	return s.summary(m), s.dropHeld(m, wire.Declined, "")
}

func (s *Service) dropHeld(m store.Message, state wire.State, reason wire.Reason) error {
	if err := s.Store.TurnAway(*m.Origin, state, reason); err != nil {
		return err
	}
	s.Store.Discard(m.Files...)
	s.decided(m)
	return nil
}

func (s *Service) decided(m store.Message) {
	s.held = slices.DeleteFunc(s.held, func(held wire.HeldMessage) bool { return held.ID == m.ID })
	s.lastArrival.Store(time.Now().Unix())
	if l := s.current()[m.Origin.Link]; l != nil {
		if c := l.connection.Load(); c != nil { // otherwise the other end asks when it is back
			c.reports.ask(m.Origin.Ref, store.Fate{})
		}
	}
}

func (s *Service) declineExpired() {
	for _, m := range s.heldFrom("") {
		if time.Since(m.Sent) > maxAge {
			_, _ = s.Decline(m.ID) // it is tried again at the next tick
		}
	}
}
