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

// unlinkTimeout bounds an unlink's wait for the other end, and is within a client's timeout.
const unlinkTimeout = 5 * time.Second

var errUnlinked = errors.New("the link has been removed")

// Unlink removes a link here, after telling the other end if that can be reached.
func (s *Service) Unlink(ctx context.Context, name string) (api.Unlinked, error) {
	s.reload()
	l := s.Links.current()[name]
	if l == nil {
		return api.Unlinked{}, mail.NoSuchLink(name)
	}
	ctx, cancel := context.WithTimeout(ctx, unlinkTimeout)
	defer cancel()
	told := l.sendUnlink(ctx)
	l.stop()
	unsent, _ := s.Store.Unsent(name) // the link must go even if they cannot be counted
	if err := link.Remove(s.Folder, name); err != nil {
		return api.Unlinked{}, err
	}
	s.reload()
	return api.Unlinked{Told: told, Undelivered: len(unsent)}, nil
}

// sendUnlink reports whether the other end has removed the link, or will find that it should.
func (l *runningLink) sendUnlink(ctx context.Context) bool {
	for l.snapshot().State == api.LinkConnecting && roster.Sleep(ctx, 10*time.Millisecond) { //nolint:revive // the wait is in the condition
	}
	l.unlinking.Store(true)
	c := l.connection.Load()
	if c == nil {
		return false
	}
	config := l.config()
	if config.PeerKey == "" {
		return errors.Join(c.conn.CloseInvitation(ctx), c.conn.DeleteQueues(ctx)) == nil
	}
	defer context.AfterFunc(ctx, c.conn.Close)() // a card that is stuck on its way holds the lock
	c.ourCardMu.Lock()
	err := c.conn.PutCard(ctx, transport.Card{Protocol: link.Protocol, Unlinked: true})
	c.ourCardMu.Unlock()
	if config.Server != nil {
		_ = c.conn.DeleteQueues(ctx) // the other end erases what is left
		return err == nil
	}
	// The other end hangs up to remove its config, perhaps before the hub has answered.
	<-c.ctx.Done()
	return ctx.Err() == nil
}

// acceptUnlink removes the link because the other end has. The hub must have let go of it.
func (l *runningLink) acceptUnlink(ctx context.Context) error {
	config := l.config()
	if config.Server != nil {
		_ = transport.Erase(ctx, config) // whatever stays on the server is encrypted
	}
	if now, err := link.Load(l.Folder, config.Name); err != nil || now.ID != config.ID {
		return errUnlinked // another link has the name by now
	}
	return cmp.Or(link.Remove(l.Folder, config.Name), errUnlinked)
}

// dropHubData deletes what the hub kept for a link that is gone, or has been made anew.
func (s *Service) dropHubData(old, now link.Config) {
	if old.ID == "" || old.ID == now.ID {
		return
	}
	link.RemoveMemory(s.Folder, old.ID)
	_ = os.RemoveAll(filepath.Join(s.hub.Dir, "jetstream", old.ID)) // whatever stays is only encrypted copies
}

// forgetIfRemoved ends the waiting messages of a link and forgets its agents, once its config is known to be gone.
func (s *Service) forgetIfRemoved(name string) {
	if _, err := os.Lstat(link.Path(s.Folder, name)); disk.IsAbsent(err) {
		s.logRemoval(name, s.forgetLink(name))
	}
}

func (s *Service) logRemoval(name string, err error) {
	if err != nil {
		s.Log.Error("removing a link", "link", name, "error", err)
	}
}

func (s *Service) forgetLink(name string) error {
	return errors.Join(s.Store.CloseLink(name), s.Store.RemovePairsOf(name), s.Roster.SetLinked(name, nil))
}

// closeQuestions closes the questions that sessions have asked over a link that is being removed, and
// that held all messages. Otherwise the other machine could wake those sessions with a notice by
// removing the link.
func (s *Service) closeQuestions(name string) error {
	open, err := s.Store.OpenQuestions()
	if err != nil {
		return err
	}
	var closing []store.Delivery
	for _, ask := range open {
		over, _ := store.SplitID(ask.To)
		if asker := s.Roster.ByID(ask.From); over == name && asker != nil && asker.IsSession() {
			closing = append(closing, ask)
		}
	}
	return s.Store.CloseQuestions(closing)
}
