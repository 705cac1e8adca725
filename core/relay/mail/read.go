package mail

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const defaultPosts = 50

// Read returns the message that a pointer names, framed for its session, and marks it read, unless
// the reader's tool leaves that to ConfirmRead. REF.N is the Nth page of a long one.
func (o *Office) Read(v roster.View, reader roster.Agent, ref string) (api.Text, error) {
	if m, err := o.Store.ByRef(strings.ToLower(ref)); err == nil && m.FYI && readsTogether(v, reader) {
		return o.readFYIs(v, reader, ref, m.ID)
	}
	return o.read(v, reader, ref, !v.OutputLimit(reader).MayBeDamaged)
}

// ConfirmRead marks a page read once a hook has seen that its exact text reached the model.
func (o *Office) ConfirmRead(v roster.View, reader roster.Agent, ref string) error {
	_, err := o.read(v, reader, ref, true)
	return err
}

// Preview returns the start of a message that a session is about to read, for the person at its window.
// It changes nothing, and a message that the read would hold counts as one that does not exist.
func (o *Office) Preview(reader roster.Agent, ref string) (api.Text, error) {
	ref = strings.ToLower(ref)
	message, err := o.Store.ByRef(ref)
	if to, isRecipient := message.Recipient(reader.ID); !isRecipient || to.Ref != ref {
		return api.Text{}, notYours(err, "message")
	}
	delivery, err := o.Store.Delivery(reader.ID, message.ID)
	if err == nil && !o.Gate.IsExempt(reader, delivery) {
		reader, err = o.Roster.Rescan(reader)
	}
	if err != nil || !o.Gate.passes(reader, delivery) {
		return api.Text{}, notYours(err, "message")
	}
	return api.Text{Text: frame.Preview(message)}, nil
}

func (o *Office) read(v roster.View, reader roster.Agent, ref string, marks bool) (api.Text, error) {
	ref, number, _ := strings.Cut(strings.ToLower(ref), ".")
	message, err := o.Store.ByRef(ref)
	to, isRecipient := message.Recipient(reader.ID)
	if !isRecipient || to.Ref != ref {
		return api.Text{}, notYours(err, "message")
	}
	if err := o.checkReadable(reader, message); err != nil {
		return api.Text{}, err
	}
	pages, err := o.pagesOf(v, reader, message)
	if err != nil {
		return api.Text{}, err
	}
	page, err := strconv.Atoi(cmp.Or(number, "1"))
	if err != nil || page < 1 || page > len(pages) {
		return api.Text{}, problem.BadRequest("this message's pages are %[1]s.1 to %[1]s.%[2]d", ref, len(pages))
	}
	if marks {
		err = o.markRead(reader, message, page, len(pages))
	} else {
		_, err = o.Store.NoteShown([]string{reader.ID}, message)
	}
	if err != nil {
		return api.Text{}, err
	}
	// Its pointer may have been on its way as it was withdrawn. Once marked, it cannot be withdrawn.
	delivery, err := o.Store.Delivery(reader.ID, message.ID)
	if err != nil {
		return api.Text{}, notYours(err, "message")
	}
	if delivery.IsWithheld() {
		return api.Text{}, refuseWithheld(message, delivery)
	}
	if marks && page == 1 {
		o.Roster.NoteBriefed(reader)
	}
	return api.Text{Text: pages[page-1]}, nil
}

// pagesOf frames a message for one of its recipients.
func (o *Office) pagesOf(v roster.View, reader roster.Agent, message store.Message) (_ []string, err error) {
	to, _ := message.Recipient(reader.ID)
	to.Name = reader.Name
	reading := frame.Reading{To: to, FromPerson: v.IsPerson(message.From.ID), FromUser: v.IsUser(message.From.ID), Briefed: reader.IsBriefed(), Tool: v.ToolOf(reader)}
	if message.RemindsOf != 0 {
		if reading.Question, err = o.Store.Message(message.RemindsOf); err != nil {
			return nil, notYours(err, "message")
		}
	}
	return frame.Pages(v.Speller(reader), message, reading, v.OutputLimit(reader)), nil
}

func (o *Office) markRead(reader roster.Agent, message store.Message, page, pages int) error {
	if pages > 1 {
		if err := o.Store.MarkPageRead(reader.ID, message.ID, page, pages); err != nil {
			return err
		}
	}
	return o.Store.MarkRead(reader.ID, message.ID)
}

// Posts returns a channel's latest posts, or those before an id that is not 0.
func (o *Office) Posts(reader roster.Agent, typed string, before, limit uint64) (api.Messages, error) {
	channel, err := api.ParseChannel(typed)
	if err != nil {
		return api.Messages{}, err
	}
	posts, more, err := o.Store.PostsBefore(channel, before, int(cmp.Or(limit, defaultPosts)))
	posts = o.Gate.visible(reader, posts)
	return api.Messages{Messages: o.presentAll(posts), More: more && len(posts) > 0}, err
}

// isSenderOrRecipient reports whether an agent sent or received a message.
func isSenderOrRecipient(m store.Message, agent roster.Agent) bool {
	_, received := m.Recipient(agent.ID)
	return received || m.From.ID == agent.ID
}

// notYours is the refusal both for another agent's message or file and for one that does not exist,
// so that a caller cannot tell them apart. A failure of the lookup itself is returned unchanged.
func notYours(lookupErr error, what string) error {
	if lookupErr != nil && !errors.Is(lookupErr, store.ErrNotFound) {
		return lookupErr
	}
	return problem.Refuse(http.StatusNotFound, "not_found", "Use the command exactly as it was handed to you.",
		"no such %s was sent to you", what)
}

func (o *Office) presentAll(messages []store.Message) []api.Message {
	shown := []api.Message{}
	for _, m := range messages {
		shown = append(shown, o.Store.Present(m))
	}
	return shown
}
