package mail

import (
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// An FYI is a message sent with --fyi, which must start no turn. Its pointer goes to a tool that can
// keep it for the next turn, or along with the person's next prompt or a message that wakes the session
// anyway. Reading one FYI brings the others, so that ten of them cost one pointer and one command.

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

	conversation, compacted string
}

func periodOf(session roster.Agent) period {
	return period{runOf(&session), session.StatusSince.UnixNano(), session.Turns, session.Session, session.Compacted}
}

// pointedFYI returns the FYI that a session was last given a pointer to, if it has yet to read that one.
// isFresh says that the session has done nothing since, so the pointer still awaits the model.
func (d *Deliverer) pointedFYI(session roster.Agent) (_ store.Delivery, isFresh, found bool) {
	stored, _ := d.fyiPointers.Load(session.ID)
	latest, found := stored.(fyiPointer)
	if !found {
		return store.Delivery{}, false, false
	}
	delivery, err := d.Store.Delivery(session.ID, latest.message)
	found = err == nil && delivery.Unread && !delivery.Queued && !delivery.Held
	return delivery, found && latest.period == periodOf(session), found
}

// requeueFYI queues an FYI's pointer again once the session has moved on without reading it, since a
// compaction or a new conversation loses a pointer. It returns how soon to look again, or 0.
func (d *Deliverer) requeueFYI(session roster.Agent) (time.Duration, error) {
	delivery, isFresh, found := d.pointedFYI(session)
	switch {
	case !found || !session.Live || delivery.Reminders >= len(reminderDelays):
		return 0, nil
	case isFresh || session.Status != api.StatusIdle:
		return roster.SlowTick, nil
	}
	return 0, d.Store.Remind(session.ID, []store.Delivery{delivery})
}

// CollectFYIs returns the pointer to a session's FYIs, for a hook or a plugin that adds it to a prompt.
// It counts as handed over, and requeueFYI makes up for one that goes astray.
func (d *Deliverer) CollectFYIs(v roster.View, session roster.Agent) (string, error) {
	fyis, err := d.dueFYIs(v, session)
	if err != nil || len(fyis) == 0 || v.Obstacle(session).Cause != "" { // a hook must not get round the tool's own hold
		return "", err
	}
	d.markHanded(session.ID, idsOf(fyis)...)
	return strings.Join(pointers(v, session, fyis), "\n\n"), nil
}

// dueFYIs returns no FYI while the pointer to an earlier one still awaits the model. If a turn passes
// and leaves that one unread, the next FYI gets a pointer.
func (d *Deliverer) dueFYIs(v roster.View, session roster.Agent) ([]store.Message, error) {
	if !readsTogether(v, session) {
		return d.admitQueued(session.ID, true, maxPointers)
	}
	if _, isFresh, _ := d.pointedFYI(session); isFresh {
		return nil, nil
	}
	oldest, err := d.admitQueued(session.ID, true, 1)
	if len(oldest) > 0 {
		d.fyiPointers.Store(session.ID, fyiPointer{oldest[0].ID, periodOf(session)})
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
	hooked, mayBeHooked := session.Inbox.(tool.PromptHooked)
	switch {
	case session.Link() != "":
		return api.HandOverQueued
	case hasQuietInbox, mayBeHooked && hooked.HasPromptHook(), v.ToolOf(session).CollectsQuietly, v.CannotBeWoken(session):
		return api.HandOverNextTurn
	}
	return api.HandOverNextMessage
}
