package mail

import (
	"errors"
	"net/http"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// taskPage bounds the text in one page of a task, give or take its last message.
const taskPage = 1 << 20

// Task returns one page of a message and of all that followed from it: the page that starts after
// an id. A session sees only what it would see in the log.
func (h *History) Task(v roster.View, reader roster.Agent, id, after uint64) (page api.LogPage, err error) {
	first, err := h.Store.Message(id)
	if err != nil || len(h.readable(v, reader, first)) == 0 {
		return page, noSuchMessage(err, reader, id)
	}
	ids, err := h.Store.Following(id)
	if err != nil {
		return page, err
	}
	page.End = slices.Max(append(ids, id))
	page.Cursor = page.End
	var messages []store.Message
	size := 0
	for _, next := range slices.DeleteFunc(ids, func(next uint64) bool { return next <= after }) {
		m, err := h.Store.Message(next)
		if errors.Is(err, store.ErrNotFound) {
			continue // it has just been deleted
		} else if err != nil {
			return page, err
		}
		messages = append(messages, m)
		if size += len(m.Text); size >= taskPage {
			page.Cursor = next
			break
		}
	}
	page.Messages, err = h.entries(v, h.readable(v, reader, messages...))
	return page, err
}

// readable returns those of some messages that a reader may see.
func (h *History) readable(v roster.View, reader roster.Agent, messages ...store.Message) []store.Message {
	isOthers := func(m store.Message) bool { return reader.IsSession() && !isSenderOrRecipient(m, reader) }
	return h.visible(v, reader, slices.DeleteFunc(messages, isOthers))
}

// noSuchMessage refuses an id that was typed. A session cannot tell another's message from one that
// does not exist. A failure of the lookup itself is returned unchanged.
func noSuchMessage(lookupErr error, reader roster.Agent, id uint64) error {
	const hint = "`relay log` shows the numbers."
	switch {
	case lookupErr != nil && !errors.Is(lookupErr, store.ErrNotFound):
		return lookupErr
	case reader.IsSession():
		return problem.Refuse(http.StatusNotFound, "not_found", hint, "this session has no message %d", id)
	}
	return problem.Refuse(http.StatusNotFound, "not_found", hint, "there is no message %d", id)
}
