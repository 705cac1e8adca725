package mail

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// An FYI is a message sent with --fyi, which must start no turn. Its pointer goes to a tool that can
// keep it for the next turn, or else along with a message that wakes the session anyway. Reading
// one FYI brings the others, so that ten of them cost one pointer and one command.

func isFYI(m store.Message) bool { return m.FYI }

// isQuiet reports whether a hand-over consists of FYIs alone.
func isQuiet(messages []store.Message) bool {
	return !slices.ContainsFunc(messages, func(m store.Message) bool { return !m.FYI })
}

// readsTogether is false for a tool whose hook confirms each read by comparing it with a second one.
// Another FYI could arrive between the two.
func readsTogether(v roster.View, session roster.Agent) bool {
	return !v.OutputLimit(session).MayBeDamaged
}

// due returns the messages whose pointers a session is to be handed now: any FYIs, and then those
// that wake it. takesQuietly says that the hand-over can be made without starting a turn.
func (d *Deliverer) due(v roster.View, session roster.Agent, takesQuietly bool) ([]store.Message, error) {
	waking, err := d.admitQueued(session.ID, false, maxPointers)
	if err != nil || len(waking) == 0 && !takesQuietly {
		return nil, err
	}
	fyis, err := d.dueFYIs(v, session)
	return append(fyis, waking...), err
}

// fyiPointer is an FYI whose pointer a session was given, and the session's place in its work then.
type fyiPointer struct {
	message uint64
	period  period
}

// period tells one stretch of a session's work from the next.
type period struct {
	run         sessionRun
	statusSince int64
	turns       int
}

// dueFYIs returns no FYI while the pointer to an earlier one still awaits the model. If a turn passes
// and leaves that one unread, the next FYI gets a pointer.
func (d *Deliverer) dueFYIs(v roster.View, session roster.Agent) ([]store.Message, error) {
	if !readsTogether(v, session) {
		return d.admitQueued(session.ID, true, maxPointers)
	}
	now := period{runOf(&session), session.StatusSince.UnixNano(), session.Turns}
	if latest, ok := d.fyiPointers.Load(session.ID); ok && latest.(fyiPointer).period == now {
		earlier, err := d.Store.Delivery(session.ID, latest.(fyiPointer).message)
		if err == nil && earlier.Unread && !earlier.Queued && !earlier.Held {
			return nil, nil
		}
	}
	oldest, err := d.admitQueued(session.ID, true, 1)
	if len(oldest) > 0 {
		d.fyiPointers.Store(session.ID, fyiPointer{oldest[0].ID, now})
	}
	return oldest, err
}

// minFramedSize is less than the bytes that any message takes when it is read.
const minFramedSize = 100

// readFYIs reads the FYI that a pointer names, and as many of the reader's other unread FYIs as its tool
// shows. The named one is marked last, or the others would meanwhile be given a pointer.
func (o *Office) readFYIs(v roster.View, reader roster.Agent, ref string, id uint64) (api.Text, error) {
	first, err := o.read(v, reader, ref, false)
	if err != nil {
		return first, err
	}
	o.Roster.NoteBriefed(reader) // if it needed the introduction, the first text has it
	if briefed := o.Roster.ByID(reader.ID); briefed != nil {
		reader = *briefed
	}
	others, err := o.Store.UnreadFYIs(reader.ID, v.OutputLimit(reader).Bytes/minFramedSize)
	if err != nil {
		return api.Text{}, err
	}
	text := o.appendFYIs(v, reader, first.Text, slices.DeleteFunc(others, func(m store.Message) bool {
		return m.ID == id || v.IsHolding(reader, m.From.ID) || o.checkReadable(reader, m) != nil
	}))
	return api.Text{Text: text}, o.ConfirmRead(v, reader, ref)
}

// appendFYIs reads messages for as long as they fit after a text, and then names the command for the
// rest. Any that is left out stays unread, and gets a pointer of its own in time.
func (o *Office) appendFYIs(v roster.View, reader roster.Agent, text string, fyis []store.Message) string {
	limit := v.OutputLimit(reader)
	for _, m := range fyis {
		to, _ := m.Recipient(reader.ID)
		more := "\n\n" + frame.MoreToRead(v.Speller(reader), to)
		if !fits(text+more, limit) {
			break
		}
		if pages, err := o.pagesOf(v, reader, m); err != nil || len(pages) > 1 || !fits(text+"\n\n"+pages[0]+more, limit) {
			return text + more
		}
		if next, err := o.read(v, reader, to.Ref, true); err == nil {
			text += "\n\n" + next.Text
		}
	}
	return text
}

func fits(text string, limit tool.Output) bool {
	return len(text) < limit.Bytes && (limit.Lines == 0 || strings.Count(text, "\n") < limit.Lines)
}

// quietHandOver says when a session will get an FYI. Another machine decides that for its own sessions.
func quietHandOver(v roster.View, session roster.Agent) api.HandOver {
	_, hasQuietInbox := session.Inbox.(tool.QuietInbox)
	switch {
	case session.Link() != "":
		return api.HandOverQueued
	case hasQuietInbox, v.ToolOf(session).CollectsQuietly, v.CannotBeWoken(session):
		return api.HandOverNextTurn
	}
	return api.HandOverNextMessage
}
