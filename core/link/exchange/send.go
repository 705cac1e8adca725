package exchange

import (
	"errors"
	"os"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
)

const (
	// maxUnconfirmed bounds the writes that a server must finish before it can answer another request.
	maxUnconfirmed = 64

	// When no state report comes, the server is asked what it still has, after a pause that doubles.
	minRecheck = 2 * time.Second
	maxRecheck = time.Minute
)

// sending is the state of a connection's send job.
type sending struct {
	*connection
	outbox   outbox
	onServer map[string]bool // the refs that an earlier connection left there
	gotRoom  func()          // set while the link is down for want of room

	// mayHaveLeftovers is whether the server may hold files of a message that will not be sent again, as
	// when it is cancelled after its upload was cut. They would take the other direction's room.
	mayHaveLeftovers bool
}

// send keeps on the server the oldest messages that the other end has yet to store, as many as the window admits. The
// store's copy is the one that counts: whatever the server or the other end drops is queued again.
func (c *connection) send() (err error) {
	watch := c.Store.WatchUnsent(c.name)
	defer watch.Close()
	s := &sending{connection: c}
	if s.onServer, err = s.recheck(); err != nil {
		return err
	}
	var oldest store.DeliveryKey
	pause, checkAt := minRecheck, time.Now().Add(minRecheck)
	for c.ctx.Err() == nil {
		joined, left, err := watch.Changes()
		if err != nil {
			return err
		}
		s.outbox.update(joined, left)
		first, waits := s.outbox.oldest()
		waits = waits || s.mayHaveLeftovers
		if first != oldest {
			oldest, pause, checkAt = first, minRecheck, time.Now().Add(minRecheck)
		}
		hasMore := true
		if waits && time.Now().After(checkAt) {
			_, err = s.recheck()
			pause = min(2*pause, maxRecheck)
			checkAt = time.Now().Add(pause)
		} else {
			hasMore, err = s.sendNext()
		}
		switch {
		case transport.IsOverQuota(err):
			s.awaitRoom(err)
		case err != nil:
			return err
		case !hasMore && waits:
			s.hasRoom()
			watch.Wait(c.ctx, max(time.Until(checkAt), time.Millisecond))
		case !hasMore:
			s.hasRoom()
			watch.Wait(c.ctx, 0)
		}
	}
	return nil
}

// recheck gives a new turn to what the server no longer has, and returns the refs of what it has.
func (s *sending) recheck() (map[string]bool, error) {
	if err := s.confirm(); err != nil {
		return nil, err
	}
	onServer, err := s.conn.QueuedRefs()
	if err != nil {
		return nil, err
	}
	s.outbox.sendAgain(func(ref string) bool { return !onServer[ref] })
	s.mayHaveLeftovers = len(onServer) > 0
	if len(onServer) == 0 {
		return onServer, s.conn.DropFiles()
	}
	return onServer, nil
}

// confirm waits for the server's answers, and gives a new turn to the messages for which it had no room.
func (s *sending) confirm() error {
	if s.conn.Unconfirmed() == 0 {
		return nil
	}
	refused, err := s.conn.Confirm()
	if err == nil {
		s.hasRoom()
	} else {
		s.outbox.sendAgain(func(ref string) bool { return slices.Contains(refused, ref) })
	}
	return err
}

// awaitRoom pauses after a refusal. The link counts as down unless earlier messages, which will make
// room, are still crossing. A later one that the server took does not count, as the other end drops it.
func (s *sending) awaitRoom(refusal error) {
	s.mayHaveLeftovers = true
	if !s.outbox.isOldestInFlight() && s.gotRoom == nil {
		s.gotRoom = s.conn.WaitsForRoom(refusal)
	}
	roster.Sleep(s.ctx, transport.RoomRetry)
}

func (s *sending) hasRoom() {
	if s.gotRoom != nil {
		s.gotRoom()
		s.gotRoom = nil
	}
}

// sendNext deals with the first message that waits, and reports false if none can go now.
func (s *sending) sendNext() (bool, error) {
	if len(s.outbox.waiting) == 0 {
		return false, s.confirm()
	}
	next := s.outbox.waiting[0]
	if next.ref != "" && !s.isAdmitted(next) { // which saves reading it again at each event
		return false, s.confirm()
	}
	m, err := s.Store.Message(next.key.ID)
	if isNotFound(err) {
		s.outbox.passOver(next)
		return true, nil
	}
	if err != nil {
		return false, err
	}
	outgoing := s.toTransport(m, next.key.To)
	var files int64
	for _, file := range m.Files {
		files += file.Size
	}
	next.ref, next.load = outgoing.Ref, s.conn.LoadOf(len(outgoing.Text), files)
	if s.onServer[next.ref] {
		delete(s.onServer, next.ref)
		s.outbox.markInFlight(next)
		return true, nil
	}
	if !s.isAdmitted(next) {
		return false, s.confirm()
	}
	if next.load.Files > 0 || s.conn.Unconfirmed() >= maxUnconfirmed { // no upload follows a message that was refused
		if err := s.confirm(); err != nil {
			return false, err
		}
	}
	outgoing.After = s.outbox.refBefore(next)
	isQueued, err := s.enqueue(next, m, outgoing)
	if isQueued {
		s.outbox.markInFlight(next)
	} else if err == nil {
		s.outbox.passOver(next)
	}
	return true, err
}

// isAdmitted always holds for the oldest message, since the other end takes none before it.
func (s *sending) isAdmitted(next *unsent) bool {
	return s.outbox.refBefore(next) == "" || s.conn.Admits(s.outbox.load, next.load)
}

// enqueue reports false, and no error, for a message that cannot go and must block no other.
func (c *connection) enqueue(next *unsent, m store.Message, outgoing transport.Message) (isQueued bool, _ error) {
	out := next.key
	if err := c.ensureListed(m.From.ID); err != nil {
		return false, err
	}
	if c.isUnshared(m.From.ID) { // by now the roster knows where the sender works, even after a restart
		// It may have crossed before, and its state report been lost. So it is only taken off the list
		// to send, and publishAwaited asks the other end what became of it.
		return false, c.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{out: {State: api.Queued}})
	}
	passes, pass, err := c.passOrHold(out)
	if err != nil || !passes {
		return false, err
	}
	outgoing.Pass = string(pass)
	err = c.conn.EnqueueIfRoom(outgoing, next.load, func(i int) ([]byte, error) { return os.ReadFile(c.Store.Path(m.Files[i])) })
	switch _, unreadable := errors.AsType[*os.PathError](err); {
	case unreadable && (disk.IsAbsent(err) || errors.Is(err, os.ErrPermission)):
		return false, c.refuse(out, api.FileGone)
	case errors.Is(err, transport.ErrNeverFits):
		return false, c.refuse(out, api.ServerFull)
	}
	return err == nil, err
}

func (c *connection) refuse(out store.DeliveryKey, reason api.Reason) error {
	return c.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{out: {State: api.Refused, Reason: reason}})
}
