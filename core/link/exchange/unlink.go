package exchange

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
)

// farewellTimeout bounds an unlink's wait for the other end, and is within a client's patience.
const farewellTimeout = 5 * time.Second

var errUnlinked = errors.New("the link has been removed")

// Unlink removes a link here, after telling the other end if that can be reached.
func (s *Service) Unlink(ctx context.Context, name string) (api.Unlinked, error) {
	s.reload()
	l := s.Links.current()[name]
	if l == nil {
		return api.Unlinked{}, mail.NoSuchLink(name)
	}
	ctx, cancel := context.WithTimeout(ctx, farewellTimeout)
	defer cancel()
	told := l.sayFarewell(ctx)
	l.stop()
	unsent, _ := s.Store.Unsent(name) // the link must go even if they cannot be counted
	if err := link.Remove(s.Folder, name); err != nil {
		return api.Unlinked{}, err
	}
	s.reload()
	return api.Unlinked{Told: told, Undelivered: len(unsent)}, nil
}

// sayFarewell reports whether the other end has removed the link, or will find that it should.
func (l *line) sayFarewell(ctx context.Context) bool {
	for l.standing().State == api.LinkConnecting && roster.Sleep(ctx, 10*time.Millisecond) { //nolint:revive // the wait is in the condition
	}
	l.leaving.Store(true)
	c := l.connection.Load()
	if c == nil {
		return false
	}
	r := l.record()
	if r.PeerKey == "" {
		return errors.Join(c.channel.Settle(ctx), c.channel.Clear(ctx)) == nil
	}
	defer context.AfterFunc(ctx, c.channel.Close)() // a card that is stuck on its way holds the lock
	c.announcing.Lock()
	err := c.channel.PutCard(ctx, transport.Card{Protocol: link.Protocol, Unlinked: true})
	c.announcing.Unlock()
	if r.Server != nil {
		_ = c.channel.Clear(ctx) // the other end erases what is left
		return err == nil
	}
	// The other end hangs up to remove its record, perhaps before the hub has answered.
	<-c.ctx.Done()
	return ctx.Err() == nil
}

// takeFarewell removes the link because the other end has. The hub must have let go of it.
func (l *line) takeFarewell(ctx context.Context) error {
	r := l.record()
	if r.Server != nil {
		_ = transport.Erase(ctx, r) // what stays there is sealed
	}
	if now, err := link.Load(l.Folder, r.Name); err != nil || now.ID != r.ID {
		return errUnlinked // another link has the name by now
	}
	return cmp.Or(link.Remove(l.Folder, r.Name), errUnlinked)
}

// dropHubData deletes what the hub kept for a link that is gone, or has been made anew.
func (s *Service) dropHubData(old, now link.Config) {
	if old.Via == nil || old.ID == now.ID {
		return
	}
	_ = os.RemoveAll(filepath.Join(s.hub.Dir, "jetstream", old.ID)) // it is only sealed copies
}

// retireIfRemoved settles all that depended on a link, once its record is known to be gone.
func (s *Service) retireIfRemoved(name string) {
	if _, err := os.Lstat(link.Path(s.Folder, name)); disk.IsAbsent(err) {
		s.logRemoval(name, s.retire(name))
	}
}

func (s *Service) logRemoval(name string, err error) {
	if err != nil {
		s.Log.Error("removing a link", "link", name, "error", err)
	}
}

func (s *Service) retire(name string) error {
	unsent, err := s.Store.Unsent(name)
	if err != nil {
		return err
	}
	fates := map[store.DeliveryKey]store.ReportedState{}
	for _, out := range unsent {
		fates[out] = store.ReportedState{State: api.Refused, Reason: api.LinkRemoved}
	}
	if err := s.Store.NoteReportedStates(fates); err != nil {
		return err
	}
	waiting, err := s.heldOver(name)
	if err != nil {
		return err
	}
	if err := s.Store.Refuse(waiting, store.ReportedState{State: api.Refused, Reason: api.LinkRemoved}); err != nil {
		return err
	}
	if err := errors.Join(s.Store.RemovePairsOf(name), s.Roster.SetLinked(name, nil)); err != nil {
		return err
	}
	return s.Store.ForgetIncoming(name)
}
