package linker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// upTimeout is how long a new link has to come up.
	upTimeout = 20 * time.Second
	// sshUpTimeout applies while the relay's first login waits for its turn, or for a person's approval.
	sshUpTimeout = remote.LoginTimeout + time.Minute
	upPoll       = 25 * time.Millisecond
	// peekTimeout keeps a relay that hangs from holding up a plan.
	peekTimeout = 5 * time.Second
)

// awaitLink starts the relay, has it try the link at once, and puts the link's real state in the result.
func (l *Linker) awaitLink(ctx context.Context, result *Plan) {
	relay, err := client.Connect(l.host, "")
	if err == nil && !l.onlySetsTerms {
		err = relay.RetryLink(ctx, l.name)
	}
	for began := time.Now(); err == nil; time.Sleep(upPoll) {
		var current api.Link
		if current, err = linkFrom(ctx, relay, l.name); err == nil && l.settle(result, current, time.Since(began)) {
			return
		}
	}
	result.State, result.Down = api.LinkDown, problem.From(err)
}

// settle puts the link's state in the result, and reports whether that is the state to report.
func (l *Linker) settle(result *Plan, current api.Link, waited time.Duration) bool {
	result.State = current.State
	isDown, timeout := current.State == api.LinkDown, upTimeout
	if !isDown && l.far != nil && l.far.shell.UsesSSH() {
		timeout = sshUpTimeout
	}
	// The other machine need not be on, unless this command has just reached it.
	mayBeDown := l.onlySetsTerms || l.far == nil && (current.Code == link.CodeAbsent || current.Code == link.CodeFull)
	switch {
	case current.State == api.LinkUp, current.State == api.LinkInvited:
	case isDown && mayBeDown:
		result.Notes = append(result.Notes, "The link is down for now: "+strings.TrimSuffix(current.Cause, ".")+". "+current.Hint)
	case l.onlySetsTerms && waited > peekTimeout:
		result.State = api.LinkDown
		result.Notes = append(result.Notes, "The link is down for now: "+l.name+" has not answered yet.")
	case isDown && (l.far == nil || current.Code == remote.CodeLogin), waited > timeout:
		result.State = api.LinkDown
		result.Down = problem.Coded(current.Code, cmp.Or(current.Cause, l.name+" has not answered"), current.Hint)
	default:
		return false
	}
	return true
}

// peekLink returns a link's state for a plan, which must not start the relay. It returns the zero value
// if no relay runs, or the relay does not answer.
func peekLink(ctx context.Context, folder host.Folder, name string) (current api.Link) {
	if relay, isRunning := client.Running(folder); isRunning {
		ctx, cancel := context.WithTimeout(ctx, peekTimeout)
		defer cancel()
		current, _ = linkFrom(ctx, relay, name)
	}
	return current
}

func linkFrom(ctx context.Context, relay *client.Client, name string) (api.Link, error) {
	all, err := relay.Links(ctx)
	if err != nil {
		return api.Link{}, err
	}
	at := slices.IndexFunc(all.Links, func(one api.Link) bool { return one.Name == name })
	if at < 0 {
		return api.Link{}, problem.New("", errors.New("the relay does not list the link"), "See `relay status`.")
	}
	return all.Links[at], nil
}
