package mail

import (
	"errors"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// Inbox returns a page of a reader's unread messages. It marks nothing as read: the client does, once
// it has shown them. The user also gets what waits for their labels, since they are paged for that.
func (o *Office) Inbox(v roster.View, reader roster.Agent, after uint64) (api.Messages, error) {
	labels := v.LabelsOf(reader)
	for {
		unread, err := o.Store.Inbox(reader.ID, labels, after)
		if err != nil || len(unread) == 0 {
			return api.Messages{Messages: []api.Message{}}, err
		}
		after = unread[len(unread)-1].ID
		if unread, err = o.admitToInbox(reader, unread); err != nil {
			return api.Messages{}, err
		}
		if unread, err = o.Store.NoteShown(append(labels, reader.ID), unread...); err != nil {
			return api.Messages{}, err
		}
		if len(unread) > 0 { // an empty page would end the list
			return api.Messages{Messages: o.presentInbox(reader, labels, unread)}, nil
		}
	}
}

// admitToInbox leaves out what may not reach a session now.
func (o *Office) admitToInbox(reader roster.Agent, unread []store.Message) (admitted []store.Message, _ error) {
	if !reader.IsSession() {
		return unread, nil
	}
	for _, m := range unread {
		if err := o.checkReadable(reader, m); err == nil {
			admitted = append(admitted, m)
		} else if !isRefusal(err) {
			return nil, err
		}
	}
	return admitted, nil
}

func (o *Office) presentInbox(reader roster.Agent, labels []string, messages []store.Message) []api.Message {
	shown := o.presentAll(messages)
	for i, m := range messages {
		at := slices.IndexFunc(m.To, func(to store.Recipient) bool { return slices.Contains(labels, to.ID) })
		if _, isOwn := m.Recipient(reader.ID); !isOwn && at >= 0 {
			shown[i].For = m.To[at].Name
		}
	}
	return shown
}

// MarkRead takes messages out of a reader's inbox.
func (o *Office) MarkRead(v roster.View, reader roster.Agent, ids []uint64) error {
	return errors.Join(o.Store.MarkRead(reader.ID, ids...), o.Store.MarkSeenByUser(v.LabelsOf(reader), ids...))
}
