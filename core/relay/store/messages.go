package store

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Message is a direct message or a channel post. Once it is stored, only PassOnKept, Release and KeepOpen change it.
type Message struct {
	ID      uint64      `json:"id"`
	From    Identity    `json:"from"`
	To      []Recipient `json:"to,omitempty"`
	Text    string      `json:"text"`
	Sent    time.Time   `json:"sent"`
	ReplyTo uint64      `json:"replyTo,omitempty"`
	Chain   int         `json:"chain,omitempty"` // messages in a row with no person among the senders
	Channel string      `json:"channel,omitempty"`
	Thread  uint64      `json:"thread,omitempty"`
	Files   []File      `json:"files,omitempty"`
	Later   bool        `json:"later,omitempty"` // it is kept for a session's resume
	Ask     bool        `json:"ask,omitempty"`   // the sender wants an answer, or a notice of why none comes
	Label   string      `json:"label,omitempty"` // the name that a script in the sender's session gave with --as
	Purpose api.Purpose `json:"role,omitempty"`
	Rights  api.Rights  `json:"rights,omitempty"` // the sender's at the time; a person's are api.Free
	Origin  *Origin     `json:"origin,omitempty"` // set if it came from another machine

	Waits     bool   `json:"waits,omitempty"`     // it was sent with --wait
	Automatic bool   `json:"automatic,omitempty"` // the relay sent a turn's closing text, as the session had not replied
	FYI       bool   `json:"fyi,omitempty"`       // it wakes nobody
	RemindsOf uint64 `json:"remindsOf,omitempty"` // of a notice: the question that its recipient has yet to answer

	// Passes holds each recipient's pass, by id, until the message is stored. From then on it is in the Delivery.
	Passes map[string]Pass `json:"-"`
}

// Recipient is an agent to whom a message was sent.
type Recipient struct {
	Identity
	Ref string `json:"ref,omitempty"` // what a session passes to the probe's read command; a person has none
}

// Recipient returns the entry for an agent, if the message was sent to it.
func (m Message) Recipient(agent string) (Recipient, bool) {
	at := slices.IndexFunc(m.To, func(to Recipient) bool { return to.ID == agent })
	if at < 0 {
		return Recipient{}, false
	}
	return m.To[at], true
}

// WantsAnswer reports whether the message is a question.
func (m Message) WantsAnswer() bool { return m.Ask || m.Waits && m.Purpose != api.PurposeProgress }

// Root is the id of the post that began a post's thread.
func (m Message) Root() uint64 { return cmp.Or(m.Thread, m.ID) }

// Present converts a stored message to the form in which clients get it.
func (s *Store) Present(m Message) api.Message {
	shown := api.Message{ID: m.ID, From: m.From.Name, Text: m.Text, Sent: m.Sent, ReplyTo: m.ReplyTo, Channel: m.Channel, Thread: m.Thread}
	shown.Label = m.Label
	shown.Ask = m.Ask
	shown.Automatic = m.Automatic
	shown.FYI = m.FYI
	shown.Purpose = m.Purpose
	if m.Origin != nil {
		shown.Written = m.Origin.Written
	}
	for _, file := range m.Files {
		shown.Files = append(shown.Files, api.File{Name: file.Name, Size: file.Size, Path: s.Path(file)})
	}
	return shown
}

// NewNotice makes a message of the relay's own, which nobody answers.
func NewNotice(text string, to ...Recipient) Message {
	return Message{From: Identity{ID: string(api.PurposeNotice), Name: api.NoticeSender}, To: to, Purpose: api.PurposeNotice, Text: text, Sent: time.Now().UTC()}
}

// NewID returns 12 random hex digits: a ref, or the id of an agent or a file.
func NewID() string {
	var random [6]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	return hex.EncodeToString(random[:])
}

// Add stores messages as unread, queues a pointer for each recipient with a ref, and sets their IDs.
func (s *Store) Add(batch ...*Message) error {
	return updateEach(s, batch, func(tx *bolt.Tx, m *Message) error { return s.add(tx, m) })
}

// AddSent is Add for a message that an agent has sent. awaited lists the messages to its sender for
// whose reply a `relay send --wait` is waiting, oldest first.
func (s *Store) AddSent(m *Message, awaited []uint64) error {
	return s.update(func(tx *bolt.Tx) error { return s.add(tx, m, awaited...) })
}

func (s *Store) add(tx *bolt.Tx, m *Message, awaited ...uint64) error {
	if err := s.insert(tx, m); err != nil {
		return err
	}
	if m.Purpose == api.PurposeNotice {
		return nil
	}
	if m.Origin != nil {
		if err := noteAdmitted(tx, *m.Origin); err != nil {
			return err
		}
	}
	return s.noteAnswerAndPasses(tx, *m, awaited)
}

// insert stores a message under the next id, without regard to what it answers.
func (s *Store) insert(tx *bolt.Tx, m *Message) (err error) {
	all := messages.in(tx)
	all.FillPercent = 1 // ids only rise
	if m.ID, err = all.NextSequence(); err != nil {
		return err
	}
	if err := messages.put(tx, idKey(m.ID), m); err != nil {
		return err
	}
	if m.ID == spanOf(m.ID/blockSize).Before-1 {
		if err := summarize(tx, m.ID/blockSize); err != nil {
			return err
		}
	}
	if m.Origin != nil { // in the same transaction, so that it is stored once whatever happens
		if err := putIncoming(tx, *m.Origin, Incoming{Message: m.ID}); err != nil {
			return err
		}
	}
	if err := noteCause(tx, m.ID, m.namedCause()); err != nil {
		return err
	}
	s.publish(tx, Stored, "", m.ID)
	s.publish(tx, Advanced, m.From.ID, m.ReplyTo)
	for _, to := range m.To {
		s.publish(tx, Queued, to.ID, m.ID)
	}
	return putEntries(tx, m.entries())
}

// entries lists what the other buckets hold about a new message.
func (m Message) entries() (all []entry) {
	for _, to := range m.To {
		all = append(all, m.entriesFor(to)...)
	}
	for _, file := range m.Files {
		all = append(all, entry{files, []byte(file.ID), idKey(m.ID)})
	}
	if m.Channel != "" {
		all = append(all, entry{posts, listKey(m.Channel, m.ID), []byte{}})
	}
	return all
}

func (m Message) entriesFor(to Recipient) []entry {
	key := listKey(to.ID, m.ID)
	all := []entry{{unread, key, []byte{}}, m.deliveryEntry(to)}
	if m.Ask {
		all = append(all, entry{asks, key, []byte(m.From.ID)})
	}
	if to.Ref != "" {
		all = append(all, entry{queued, key, []byte{}}, entry{refs, []byte(to.Ref), idKey(m.ID)})
	}
	return all
}

// Message returns the message with an id.
func (s *Store) Message(id uint64) (Message, error) { return lookUp[Message](s, messages, idKey(id)) }

// ByRef returns the message that a pointer names.
func (s *Store) ByRef(ref string) (Message, error) { return s.namedIn(refs, ref) }

// ByFile returns the message that a file is attached to.
func (s *Store) ByFile(id string) (Message, error) { return s.namedIn(files, id) }

func (s *Store) namedIn(names bucket, name string) (Message, error) {
	return query(s, func(tx *bolt.Tx) (Message, error) {
		return decode[Message](messages.get(tx, names.get(tx, []byte(name))))
	})
}

func loadMessage(tx *bolt.Tx, id uint64) (Message, error) {
	return decode[Message](messages.get(tx, idKey(id)))
}
