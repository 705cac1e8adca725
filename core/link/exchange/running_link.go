package exchange

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// The causes of a down link that this package names.
const (
	codeDamaged = "link_damaged"
	codeAbsent  = link.CodeAbsent
	codeFull    = link.CodeFull
)

// runningLink keeps one link connected, and holds what outlasts any one connection.
type runningLink struct {
	*Service
	name          string
	latestConfig  atomic.Pointer[link.Config]
	connection    atomic.Pointer[connection]
	unlinking     atomic.Bool // it is being removed, and must not connect again
	unlinkedThere atomic.Bool // it is being removed because the other end has removed it
	// These limit the incoming messages and bytes per second. The excess waits at its sender, since a link that has
	// been down brings at once what was sent slowly.
	messageRate, byteRate *rate.Limiter
	// serverFull is how the last connection ended, if the server could not write. The next one counts
	// as up only once it has carried something, or has lasted.
	serverFull atomic.Pointer[error]

	admitting sync.Mutex // keeps a message from being stored while the share is narrowed

	attached chan net.Conn   // brings each connection from the near end, if a command carries the link
	retryNow *store.Listener // cuts the pause before the next try short
	cancel   context.CancelFunc
	stopped  chan struct{}

	mu    sync.Mutex
	state api.Link

	memoryMu sync.Mutex
	memory   link.Memory
}

// startLink starts to connect a link, unless its config could not be read or is a copy.
func (s *Service) startLink(config link.Config, unreadable error) *runningLink {
	l := &runningLink{
		Service: s, name: config.Name, state: api.Link{State: api.LinkConnecting, Since: time.Now()},
		messageRate: rate.NewLimiter(2, 1000), byteRate: rate.NewLimiter(250_000, 2_000_000_000),
		attached: make(chan net.Conn), stopped: make(chan struct{}),
	}
	l.latestConfig.Store(&config)
	l.memory = link.LoadMemory(s.Folder, config.ID)
	l.state.AcceptThere = cmp.Or(l.memory.AcceptThere, config.AcceptThere)
	l.retryNow = s.Store.Events.Listen(l.isOutgoing)
	ctx, cancel := context.WithCancel(s.ctx)
	l.cancel = cancel
	go func() {
		defer close(l.stopped)
		defer l.retryNow.Close()
		switch {
		case unreadable != nil:
			failure := problem.From(unreadable)
			failure.Code = codeDamaged
			l.setDown(failure)
		case config.IsFromElsewhere(s.Folder):
			l.setDown(problem.Coded(link.CodeCopied,
				"the link was made in another home or on another machine, and two that share its key would take each other's messages",
				"Run `relay link "+config.Name+"` again here, which gives this machine a key of its own."))
		default:
			l.keepConnected(ctx)
		}
	}()
	return l
}

func (l *runningLink) config() link.Config { return *l.latestConfig.Load() }

// updateTerms applies a changed config without reconnecting, if only its terms have changed. It reports
// whether it did.
func (l *runningLink) updateTerms(config link.Config) bool {
	if !bytes.Equal(withoutTerms(l.config()), withoutTerms(config)) {
		return false
	}
	l.latestConfig.Store(&config)
	if c := l.connection.Load(); c != nil {
		c.cardChanges.Wake()
	}
	l.retryNow.Wake()
	return true
}

// withoutTerms encodes the part of a config on which its connection depends.
func withoutTerms(config link.Config) []byte {
	config.Accept, config.AcceptThere, config.Share, config.PeerHome = "", "", nil, ""
	return config.Encode()
}

func (l *runningLink) stop() {
	l.cancel()
	<-l.stopped
}

// isOutgoing reports whether an event is about a message for the other end.
func (l *runningLink) isOutgoing(e store.Event) bool {
	return e.Kind != store.AgentChanged && store.Identity{ID: e.Agent}.Link() == l.name
}

func (l *runningLink) keepConnected(ctx context.Context) {
	l.markOffline()
	for downSince := time.Now(); l.awaitNewCredentials(ctx); {
		began, credentials := time.Now(), l.credentials()
		err := l.connectOnce(ctx)
		if l.unlinkedThere.Load() {
			err = l.acceptUnlink(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		if l.unlinking.Load() { // this shows only if its config could not be removed
			l.setDown(problem.New("", err, "Run `relay unlink "+l.name+"`."))
			return
		}
		wasUp := l.snapshot().State == api.LinkUp
		l.setDown(l.noteRefusal(credentials, err))
		if transport.IsFull(err) || transport.HubCannotWrite(err) {
			l.serverFull.Store(&err)
		}
		switch {
		case wasUp && time.Since(began) > maxRetry:
			downSince = time.Now()
		case wasUp && time.Since(downSince) > maxRetry: // a link that keeps dropping pauses, but not for long
			downSince = time.Now().Add(-maxRetry)
		}
		l.pauseBeforeRetry(ctx, err, time.Since(downSince))
	}
}

// snapshot returns the link's terms and state, without its agents and messages.
func (l *runningLink) snapshot() api.Link {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown, config := l.state, l.config()
	shown.Name = config.Name
	shown.Accept = config.Accept
	shown.Share = config.Share
	return shown
}

func (l *runningLink) setDown(err error) {
	l.markOffline()
	l.setState(api.LinkDown, err)
}

func (l *runningLink) markOffline() {
	if err := l.Roster.SetOffline(l.name); err != nil {
		l.Log.Error("noting that a link is down", "link", l.name, "error", err)
	}
}

func (l *runningLink) setState(state api.LinkState, why error) {
	l.rememberAcceptThere()
	l.mu.Lock()
	defer l.mu.Unlock()
	next := api.Link{State: state, Since: l.state.Since, AcceptThere: l.state.AcceptThere}
	if state != l.state.State {
		next.Since = time.Now()
	}
	if why != nil {
		failure := problem.From(why)
		next.Code = cmp.Or(failure.Code, remote.CodeUnreachable)
		next.Cause = failure.Error()
		next.Hint = cmp.Or(failure.Hint, "The link tries again by itself. If it stays down, run `relay status` on "+l.name+".")
	}
	l.state = next
}
