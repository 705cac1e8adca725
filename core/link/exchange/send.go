package exchange

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
)

const (
	// maxInFlight is how many messages may be on the server with no state report.
	maxInFlight = 2000

	// When no state report comes, the server is asked what it still has, after a pause that doubles.
	minRecheck = 2 * time.Second
	maxRecheck = time.Minute
)

// send keeps on the server every message that the other end has yet to store. The store's copy
// is the one that counts: whatever the server or the other end drops is queued again.
func (c *connection) send() error {
	news := c.Store.Events.Listen(c.isOutgoing)
	defer news.Close()
	onServer, err := c.conn.QueuedRefs()
	if err != nil {
		return err
	}
	if len(onServer) == 0 {
		if err := c.conn.DropFiles(); err != nil {
			return err
		}
	}
	var oldest store.DeliveryKey
	var recheck time.Duration
	var checkAt time.Time
	for queued := map[store.DeliveryKey]string{}; c.ctx.Err() == nil; onServer = nil {
		unsent, err := c.Store.Unsent(c.name)
		if err != nil {
			return err
		}
		if queued, err = c.enqueueAll(unsent[:min(len(unsent), maxInFlight)], queued, onServer); err != nil {
			return err
		}
		if len(unsent) == 0 {
			news.Wait(c.ctx, 0)
			continue
		}
		if unsent[0] != oldest {
			oldest = unsent[0]
			recheck = minRecheck
			checkAt = time.Now().Add(recheck)
		}
		if wait := time.Until(checkAt); wait > 0 {
			news.Wait(c.ctx, wait)
			continue
		}
		stillQueued, err := c.conn.QueuedRefs()
		if err != nil {
			return err
		}
		maps.DeleteFunc(queued, func(_ store.DeliveryKey, ref string) bool { return !stillQueued[ref] })
		recheck = min(2*recheck, maxRecheck)
		checkAt = time.Now().Add(recheck)
	}
	return nil
}

// enqueueAll queues, in order, the messages that were neither queued before nor found on the server.
// It returns the refs of all that are there now.
func (c *connection) enqueueAll(unsent []store.DeliveryKey, before map[store.DeliveryKey]string, onServer map[string]bool) (map[store.DeliveryKey]string, error) {
	queued := map[store.DeliveryKey]string{}
	previous := ""
	for _, out := range unsent {
		ref := before[out]
		if ref == "" {
			var err error
			if ref, err = c.enqueue(out, previous, onServer); err != nil {
				return nil, err
			}
		}
		if ref != "" {
			queued[out] = ref
			previous = ref
		}
	}
	return queued, nil
}

// enqueue returns the message's ref, or "" for a message that can never go and must block no other.
func (c *connection) enqueue(out store.DeliveryKey, after string, onServer map[string]bool) (ref string, err error) {
	m, err := c.Store.Message(out.ID)
	if isNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	outgoing := c.toTransport(m, out.To)
	outgoing.After = after
	if onServer[outgoing.Ref] {
		return outgoing.Ref, nil
	}
	if err := c.ensureListed(m.From.ID); err != nil {
		return "", err
	}
	if c.isUnshared(m.From.ID) { // by now the roster knows where the sender works, even after a restart
		// It may have crossed before, and its state report been lost. So it is only taken off the list
		// to send, and publishAwaited asks the other end what became of it.
		return "", c.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{out: {State: api.Queued}})
	}
	passes, pass, err := c.passOrHold(out)
	if err != nil || !passes {
		return "", err
	}
	outgoing.Pass = string(pass)
	err = c.conn.Enqueue(outgoing, func(i int) ([]byte, error) { return os.ReadFile(c.Store.Path(m.Files[i])) })
	switch _, unreadable := errors.AsType[*os.PathError](err); {
	case unreadable && (disk.IsAbsent(err) || errors.Is(err, os.ErrPermission)):
		return "", c.refuse(out, api.FileGone)
	case transport.IsOverQuota(err) && after == "" && c.config().Server != nil: // nothing of ours can make room
		return "", c.refuse(out, api.ServerFull)
	}
	return outgoing.Ref, err
}

// passOrHold checks rights at the sending end, where the sender's are known for certain. If this end
// has not heard the recipient's rights, the other end's own check decides.
func (c *connection) passOrHold(out store.DeliveryKey) (passes bool, _ store.Pass, _ error) {
	delivery, err := c.Store.Delivery(out.To, out.ID)
	recipient := c.Roster.ByID(out.To)
	if err != nil || recipient == nil {
		return !delivery.IsWithheld(), delivery.Pass, err
	}
	if delivery.Rights != api.Free && c.Gate.IsExempt(*recipient, delivery) {
		return true, cmp.Or(delivery.Pass, store.Approved), nil // with no pass of its own, by an approved pair
	}
	if !recipient.HasCurrentStatus() {
		return !delivery.IsWithheld(), "", nil
	}
	passes, err = c.Gate.PassOrHold(*recipient, delivery)
	return passes, "", err
}

func (c *connection) refuse(out store.DeliveryKey, reason api.Reason) error {
	return c.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{out: {State: api.Refused, Reason: reason}})
}

func (c *connection) toTransport(m store.Message, recipient string) transport.Message {
	to, _ := m.Recipient(recipient)
	_, id := store.SplitID(to.ID)
	outgoing := transport.Message{
		Ref: to.Ref, From: transport.Identity(m.From), FromKind: "session", To: transport.Identity{ID: id, Name: strings.TrimSuffix(to.Name, "@"+c.name)},
		ReplyTo: c.questionOf(m), Chain: m.Chain, Later: m.Later, Ask: m.Ask, Progress: m.Purpose == api.PurposeProgress,
		Waits: m.Waits, Automatic: m.Automatic, Rights: m.Rights, Age: time.Since(m.Sent), Text: m.Text,
	}
	if sender := c.Roster.ByID(m.From.ID); sender != nil {
		outgoing.FromKind = sender.Kind
	}
	for _, file := range m.Files {
		outgoing.Files = append(outgoing.Files, file.Name)
	}
	return outgoing
}

// questionOf returns the other end's ref for the message that one answers or names, or "".
func (c *connection) questionOf(m store.Message) string {
	id := m.ReplyTo
	if id == 0 {
		recent, _ := c.Store.Recent(m.From.ID, time.Time{}) // at worst it goes as no answer
		for _, delivery := range recent {
			if delivery.Reply == m.ID || delivery.Progress == m.ID {
				id = delivery.ID
			}
		}
	}
	question, err := c.Store.Message(id)
	if err != nil || question.Origin == nil || question.Origin.Link != c.name {
		return ""
	}
	return question.Origin.Ref
}
