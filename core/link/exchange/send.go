package exchange

import (
	"errors"
	"maps"
	"os"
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

func (c *connection) refuse(out store.DeliveryKey, reason api.Reason) error {
	return c.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{out: {State: api.Refused, Reason: reason}})
}
