package exchange

import (
	"context"
	"maps"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// A link that is down pauses for as long as it has been down, so each pause is about twice the last.
// Package remote bounds the logins over ssh, whatever the pauses are.
const (
	minRetry = 50 * time.Millisecond
	maxRetry = 3 * time.Second
	// maxCommandRetry is for a link that a command carries, since each try may be a login.
	maxCommandRetry = 2 * time.Minute
	// slowRetry is for a failure that waits on a person.
	slowRetry = 5 * time.Minute
	// minSlowRetry is how soon such a link is tried again if someone sends over it or lists it.
	minSlowRetry = 10 * time.Second
	// credentialsPoll is how often a link whose login was refused looks for a new key.
	credentialsPoll = 10 * time.Second
)

var refusedLoginCodes = []string{remote.CodeLogin, remote.CodeHostKey, transport.CodeServerLogin}

var codesNeedingPerson = []string{link.CodeGone, link.CodeVersion, transport.CodeInvitation, transport.CodeServerAccount}

// retryPauses returns how long a link waits before its next try, and how long it waits even if someone
// sends over it or lists it.
func retryPauses(config link.Config, err error, downFor time.Duration) (pause, least time.Duration) {
	switch {
	case config.Via == nil && config.Server == nil: // only the near end can reconnect, and awaitCommand waits for it
		return 0, 0
	case slices.Contains(codesNeedingPerson, problem.From(err).Code):
		return slowRetry, minSlowRetry
	case config.Shell().UsesSSH():
		pause = min(max(downFor, maxRetry), maxCommandRetry)
	case config.Via != nil:
		pause = min(max(downFor, minRetry), maxCommandRetry)
	default:
		pause = min(max(downFor, minRetry), maxRetry)
	}
	return pause, min(pause, maxRetry)
}

func (l *runningLink) pauseBeforeRetry(ctx context.Context, err error, downFor time.Duration) {
	pause, least := retryPauses(l.config(), err, downFor)
	if roster.Sleep(ctx, least) && pause > least && l.recall().Refusal.Error == nil {
		l.retryNow.Wait(ctx, pause-least)
	}
}

// credentials returns a digest of all that decides whether the link's login is accepted, as far as this machine can tell.
func (l *runningLink) credentials() string {
	return disk.Digest(append(withoutTerms(l.config()), l.shell().Credentials()...))
}

// noteRefusal remembers the try that has just ended if it was a refused login. It returns the error to show.
func (l *runningLink) noteRefusal(credentials string, err error) error {
	failure := *problem.From(err)
	if !slices.Contains(refusedLoginCodes, failure.Code) {
		return err
	}
	failure.Hint += " If the link stays down after that, run `relay link " + l.name + "`: a refused login is not repeated unchanged."
	l.remember(func(m *link.Memory) { m.Refusal = link.Refusal{Credentials: credentials, Error: &failure} })
	return &failure
}

// awaitNewCredentials waits while the next login would be the one that was refused, since servers ban
// those who repeat that. It reports whether the link should still run.
func (l *runningLink) awaitNewCredentials(ctx context.Context) bool {
	for refusal := l.recall().Refusal; refusal.Error != nil && ctx.Err() == nil; {
		if refusal.Credentials != l.credentials() {
			l.remember(func(m *link.Memory) { m.Refusal = link.Refusal{} })
			break
		}
		l.setDown(refusal.Error)
		l.retryNow.Wait(ctx, credentialsPoll)
	}
	return ctx.Err() == nil
}

// Retry tries a link again at once if it is down, even after a refused login. Only a person may ask for that.
func (s *Service) Retry(name string) {
	s.reload()
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if l := s.Links.current()[name]; l != nil && (l.isWaitingToRetry() || l.recall().Refusal.Error != nil) {
		l.stop()
		l.remember(func(m *link.Memory) { m.Refusal = link.Refusal{} })
		s.restart(l)
	}
}

// isWaitingToRetry reports whether the link is one that this end dials, and has failed to connect.
func (l *runningLink) isWaitingToRetry() bool {
	config := l.config()
	return (config.Via != nil || config.Server != nil) && l.snapshot().State == api.LinkDown && l.connection.Load() == nil && !l.unlinking.Load()
}

// restart replaces a link that has been stopped. The caller must hold s.reloading.
func (s *Service) restart(stopped *runningLink) {
	links := maps.Clone(s.Links.current())
	links[stopped.name] = s.startLink(stopped.config(), nil)
	s.Links.byName.Store(&links)
}
