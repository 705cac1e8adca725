package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Hold is why a message waits for a person's approval with one recipient.
type Hold struct {
	ByLink   bool       `json:"byLink,omitempty"`   // the link's level holds it, whatever the rights
	Receiver api.Rights `json:"receiver,omitempty"` // otherwise, the recipient's rights at that moment
	Notice   uint64     `json:"notice,omitempty"`   // the message that told the people
}

// Held is one recipient's side of a message that waits for approval.
type Held struct {
	Delivery
	Hold
}

// NoticeOfHold makes the notice that tells people of a held message, given its id and the reason.
type NoticeOfHold func(id uint64, reason string) Message

// AddHeld stores a message from another machine that its link's level holds. It answers no
// question until it is approved.
func (s *Store) AddHeld(m *Message, notice NoticeOfHold) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := s.insert(tx, m); err != nil {
			return err
		}
		return s.hold(tx, *m, m.To[0].ID, Hold{ByLink: true}, notice)
	})
}

// HoldForRights keeps a message from a recipient who has more rights than its sender. It does
// nothing to one that has been held, read or decided on since the caller looked.
func (s *Store) HoldForRights(recipient string, id uint64, rights api.Rights, notice NoticeOfHold) error {
	return s.holdUnread(recipient, id, Hold{Receiver: rights}, notice)
}

// HoldForLink is HoldForRights for a message whose link's level has been lowered since it came.
func (s *Store) HoldForLink(recipient string, id uint64, notice NoticeOfHold) error {
	return s.holdUnread(recipient, id, Hold{ByLink: true}, notice)
}

func (s *Store) holdUnread(recipient string, id uint64, hold Hold, notice NoticeOfHold) error {
	return s.update(func(tx *bolt.Tx) error {
		delivery, err := loadDelivery(tx, recipient, id)
		if err != nil || !delivery.Unread || delivery.IsWithheld() || delivery.Pass != "" && !hold.ByLink {
			return err
		}
		if !delivery.Queued { // its pointer will come again, and a tool may drop a repeat that has no number
			delivery.Retries++
		}
		m, err := loadMessage(tx, id)
		if err != nil {
			return err
		}
		if hold.ByLink {
			err = s.takeBackAnswer(tx, m, recipient)
		}
		return errors.Join(err, received.put(tx, listKey(recipient, id), delivery), s.hold(tx, m, recipient, hold, notice))
	})
}

func (s *Store) hold(tx *bolt.Tx, m Message, recipient string, hold Hold, noticeOf NoticeOfHold) error {
	notice := noticeOf(m.ID, hold.reason(m, recipient))
	if err := s.add(tx, &notice); err != nil {
		return err
	}
	hold.Notice = notice.ID
	s.publish(tx, Advanced, recipient, m.ID)
	return putHold(tx, listKey(recipient, m.ID), hold)
}

func putHold(tx *bolt.Tx, key []byte, hold Hold) error {
	return errors.Join(unread.in(tx).Delete(key), queued.in(tx).Delete(key), holds.put(tx, key, hold))
}

// endHold takes a message out of the queue, if it is there, and its notice out of people's inboxes.
func (s *Store) endHold(tx *bolt.Tx, recipient string, id uint64) error {
	key := listKey(recipient, id)
	hold, err := decode[Hold](holds.get(tx, key))
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	notice, _ := loadMessage(tx, hold.Notice) // it may have been deleted
	for _, person := range notice.To {
		err = errors.Join(err, s.markRead(tx, person.ID, notice.ID))
	}
	return errors.Join(err, holds.in(tx).Delete(key))
}

// Holds returns all that waits for approval, oldest first.
func (s *Store) Holds() ([]Held, error) { return query(s, allHeld) }

func allHeld(tx *bolt.Tx) (all []Held, _ error) {
	for key, data := range holds.each(tx, "", nil) {
		hold, holdErr := decode[Hold](data)
		delivery, err := loadListed(tx, key)
		if err := cmp.Or(holdErr, err); err != nil {
			return nil, err
		}
		all = append(all, Held{delivery, hold})
	}
	slices.SortStableFunc(all, func(a, b Held) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}

// Release hands held messages on. If keepFor says that a recipient has ended, its message is kept
// as one sent with Later is.
func (s *Store) Release(approved []Held, keepFor func(recipient string) bool) error {
	return updateEach(s, approved, func(tx *bolt.Tx, held Held) error {
		delivery, err := loadDelivery(tx, held.To, held.ID)
		if err != nil || !delivery.Held {
			return cmp.Or(err, ErrNotFound) // it was decided on in the meantime
		}
		m, err := loadMessage(tx, held.ID)
		if err != nil {
			return err
		}
		delivery.Pass = Approved
		delivery.Declined = false
		m.Later = m.Later || keepFor(held.To)
		if m.Origin != nil {
			m.Origin.Needs = ""
		}
		key := listKey(held.To, held.ID)
		s.publish(tx, Queued, held.To, held.ID)
		err = errors.Join(s.endHold(tx, held.To, held.ID), received.put(tx, key, delivery), messages.put(tx, idKey(m.ID), m),
			unread.in(tx).Put(key, []byte{}), queued.in(tx).Put(key, []byte{}))
		if err != nil || !held.ByLink {
			return err
		}
		s.publish(tx, Advanced, m.From.ID, m.ReplyTo)
		return noteAnswer(tx, m)
	})
}

// Refuse ends the wait of held messages, which stay in the log and reach no session.
func (s *Store) Refuse(refused []Held, reported ReportedState) error {
	return updateEach(s, refused, func(tx *bolt.Tx, held Held) error {
		if holds.get(tx, listKey(held.To, held.ID)) == nil {
			return ErrNotFound // it was decided on in the meantime
		}
		return s.noteReportedState(tx, held.DeliveryKey, reported)
	})
}

// HeldMessage returns the whole of a message that waits for approval.
func (s *Store) HeldMessage(id uint64) (api.HeldMessage, error) {
	return query(s, func(tx *bolt.Tx) (api.HeldMessage, error) { return s.presentHeld(tx, id) })
}

// Approvals returns what waits for approval, and what the person has approved for good.
func (s *Store) Approvals() (api.Approvals, error) { return query(s, s.approvals) }

func (s *Store) approvals(tx *bolt.Tx) (api.Approvals, error) {
	held, heldErr := s.heldMessages(tx)
	approved, pairsErr := loadPairs(tx)
	return api.Approvals{Held: held, Pairs: approved, Unchecked: !checksRights(tx)}, errors.Join(heldErr, pairsErr)
}

// heldMessages returns the start of each message that waits for approval, oldest first.
func (s *Store) heldMessages(tx *bolt.Tx) ([]api.HeldMessage, error) {
	list := []api.HeldMessage{}
	all, err := allHeld(tx)
	for _, held := range slices.CompactFunc(all, func(a, b Held) bool { return a.ID == b.ID }) {
		shown, err := s.presentHeld(tx, held.ID)
		if err != nil {
			return nil, err
		}
		shown.Text = fmt.Sprintf("%.200s", shown.Text)
		list = append(list, shown)
	}
	return list, err
}

func (s *Store) presentHeld(tx *bolt.Tx, id uint64) (api.HeldMessage, error) {
	m, err := loadMessage(tx, id)
	if err != nil {
		return api.HeldMessage{}, err
	}
	plain := s.Present(m)
	shown := api.HeldMessage{
		ID: id, Link: m.From.Link(), From: m.From.Name, Text: m.Text, Size: len(m.Text),
		Sent: cmp.Or(plain.Written, m.Sent), Files: plain.Files, MayAlways: true,
	}
	var names, reasons []string
	for _, to := range m.To {
		if hold, err := decode[Hold](holds.get(tx, listKey(to.ID, id))); err == nil {
			names = append(names, to.Name)
			reasons = append(reasons, hold.reason(m, to.ID))
			shown.Link = cmp.Or(shown.Link, to.Link())
			shown.MayAlways = !hold.ByLink
		}
	}
	if len(names) == 0 {
		return api.HeldMessage{}, ErrNotFound
	}
	shown.To = strings.Join(names, ",")
	shown.Reason = strings.Join(reasons, " ")
	return shown, nil
}

// HoldReason says in a sentence why a message is held for a recipient, or returns "".
func (s *Store) HoldReason(recipient string, id uint64) string {
	reason, _ := query(s, func(tx *bolt.Tx) (string, error) {
		hold, err := decode[Hold](holds.get(tx, listKey(recipient, id)))
		if err != nil {
			return "", err
		}
		m, err := loadMessage(tx, id)
		return hold.reason(m, recipient), err
	})
	return reason
}

func (h Hold) reason(m Message, recipient string) string {
	if h.ByLink {
		return fmt.Sprintf("It is from %s, whose link lets it prompt a session here only with approval.", m.From.Link())
	}
	to, _ := m.Recipient(recipient)
	return m.Rights.Shortfall(m.From.Name, h.Receiver, to.Name)
}
