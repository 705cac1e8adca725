package exchange

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// A link that is down is tried again after a pause that doubles.
const (
	minRetry = 50 * time.Millisecond
	maxRetry = 3 * time.Second
	// slowRetry is for a failure that waits on a person. Servers ban those who keep failing to log in.
	slowRetry = 5 * time.Minute
	// minHurry is how soon such a link is tried again when someone uses it, or looks at it.
	minHurry = 10 * time.Second
)

// The causes of a down link that this package names.
const (
	codeDamaged = "link_damaged"
	codeAbsent  = "link_absent"
	codeFull    = "link_full"
)

var waitsOnPerson = []string{remote.CodeLogin, remote.CodeHostKey, link.CodeGone, link.CodeVersion, transport.CodeInvitation}

// line is one link, from connection to connection.
type line struct {
	*Service
	name       string
	terms      atomic.Pointer[link.Config]
	connection atomic.Pointer[connection]
	leaving    atomic.Bool // it is being removed, and must not connect again
	dismissed  atomic.Bool // that is because the other end has removed it
	// These bound what the link can bring in. The excess waits at its sender, since a link that has
	// been down brings at once what was sent slowly.
	letterPace, bytePace *rate.Limiter
	// noRoom is how the last connection ended, if the server could not write. The next one counts
	// as up only once it has carried something, or has lasted.
	noRoom atomic.Pointer[error]

	admitting sync.Mutex // keeps a letter from being stored while the share is narrowed

	attached chan net.Conn   // at the far end of a command
	used     *store.Listener // cuts a slow retry short
	cancel   context.CancelFunc
	stopped  chan struct{}

	mu    sync.Mutex
	state api.Link
}

// startLine starts to connect a link, unless its record could not be read or is a copy.
func (s *Service) startLine(r link.Config, unreadable error) *line {
	l := &line{
		Service: s, name: r.Name, state: api.Link{State: api.LinkConnecting, Since: time.Now()},
		letterPace: rate.NewLimiter(2, 1000), bytePace: rate.NewLimiter(250_000, 1_000_000_000),
		attached: make(chan net.Conn), stopped: make(chan struct{}),
	}
	l.terms.Store(&r)
	l.used = s.Store.Events.Listen(l.isOutgoing)
	ctx, cancel := context.WithCancel(s.ctx)
	l.cancel = cancel
	go func() {
		defer close(l.stopped)
		defer l.used.Close()
		switch {
		case unreadable != nil:
			failure := problem.From(unreadable)
			failure.Code = codeDamaged
			l.setDown(failure)
		case r.Place != "" && r.Place != link.PlaceOf(s.Folder):
			l.setDown(problem.Coded(link.CodeCopied,
				"the link was made in another home or on another machine, and two that share its key would take each other's messages",
				"Run `relay link "+r.Name+"` again here, which gives this machine a key of its own."))
		default:
			l.keepConnected(ctx)
		}
	}()
	return l
}

func (l *line) record() link.Config { return *l.terms.Load() }

// adopt takes a record that differs at most in what it allows, and reports whether this one does.
func (l *line) adopt(r link.Config) bool {
	same := l.record()
	same.Accept = r.Accept
	same.Share = r.Share
	if !bytes.Equal(same.Encode(), r.Encode()) {
		return false
	}
	l.terms.Store(&r)
	if c := l.connection.Load(); c != nil {
		c.cardNews.Wake()
	}
	l.used.Wake()
	return true
}

func (l *line) stop() {
	l.cancel()
	<-l.stopped
}

// isOutgoing reports whether an event is about a message for the other end.
func (l *line) isOutgoing(e store.Event) bool {
	return e.Kind != store.AgentChanged && store.Identity{ID: e.Agent}.Link() == l.name
}

func (l *line) keepConnected(ctx context.Context) {
	l.markOffline()
	for pause := minRetry; ; pause = min(2*pause, maxRetry) {
		began := time.Now()
		err := l.connectOnce(ctx)
		if l.dismissed.Load() {
			err = l.takeFarewell(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		if l.leaving.Load() { // this shows only if its record could not be removed
			l.setDown(problem.New("", err, "Run `relay unlink "+l.name+"`."))
			return
		}
		wasUp := l.standing().State == api.LinkUp
		l.setDown(err)
		if transport.IsFull(err) || transport.HubCannotWrite(err) {
			l.noRoom.Store(&err)
		}
		if wasUp && time.Since(began) > maxRetry {
			pause = minRetry
		}
		switch r := l.record(); {
		case r.Via == nil && r.Server == nil: // the near end sets the pace
		case slices.Contains(waitsOnPerson, problem.From(err).Code):
			roster.Sleep(ctx, minHurry)
			l.used.Wait(ctx, slowRetry)
		default:
			roster.Sleep(ctx, pause)
		}
	}
}

// standing returns how the link stands, without its agents and messages.
func (l *line) standing() api.Link {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown, r := l.state, l.record()
	shown.Name = r.Name
	shown.Accept = r.Accept
	shown.Share = r.Share
	return shown
}

func (l *line) setDown(err error) {
	l.markOffline()
	l.setState(api.LinkDown, err)
}

func (l *line) markOffline() {
	if err := l.Roster.SetOffline(l.name); err != nil {
		l.Log.Error("noting that a link is down", "link", l.name, "error", err)
	}
}

func (l *line) setState(state api.LinkState, why error) {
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
	if next.Code == remote.CodeLogin {
		next.Hint += " If ssh has to ask you something, run `relay link " + l.name + "` again."
	}
	l.state = next
}
