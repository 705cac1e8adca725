package linker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	// upTimeout is how long a new link has to come up.
	upTimeout = 20 * time.Second
	upPoll    = 25 * time.Millisecond
	// peekTimeout keeps a relay that hangs from holding up a plan.
	peekTimeout = 5 * time.Second
)

func (l *Linker) planLink(ctx context.Context) (*Plan, error) {
	plan := &Plan{Operation: linking, Name: l.name}
	var acceptThere api.Accept
	if l.far != nil {
		answer, err := l.planLinkThere(ctx)
		if err != nil {
			return nil, err
		}
		plan.There, plan.HostThere = answer.Plan.plan(), l.far.host(answer.Probe)
		plan.NameThere, acceptThere = answer.Name, answer.Accept
	}
	l.config.Accept = cmp.Or(api.Accept(l.job.Accept), l.config.Accept)
	l.config.Share = l.stored.Share // new keys must not widen what is shared
	if len(l.job.Share) > 0 {
		l.config.Share = l.job.Share
	}
	var err error
	plan.Here, err = planEnd(l.host, tool.Request{}, l.config)
	if err != nil {
		return nil, err
	}
	plan.Terms = l.terms(acceptThere)
	plan.Notes = l.cautions()
	return plan, nil
}

// planLinkThere has the other machine plan its end, and sets this machine's config to match. The
// keys stay if the other machine still has them, and are new otherwise.
func (l *Linker) planLinkThere(ctx context.Context) (farAnswer, error) {
	here := link.Terms{Name: l.name, Accept: api.AcceptReplies}
	request := farRequest{Verb: verbLink, Tools: l.job.ToolsThere, Accept: api.Accept(l.job.AcceptThere)}
	there := link.Terms{Name: thisMachine(), Accept: api.AcceptAll}
	if l.stored.Via != nil && l.stored.Via.Shell.String() == l.far.shell.String() { // as after a rebuilt container
		here.Accept = l.stored.Accept
		there.Accept = cmp.Or(l.peekLink(ctx).AcceptThere, there.Accept)
	}
	if l.stored.Via != nil && l.stored.Fingerprint == link.FingerprintOf(l.folder) { // a copy must not take the original's end
		request.ID = l.stored.ID
	}
	near, far, err := link.NewPair(l.folder, here, there)
	if err != nil {
		return farAnswer{}, err
	}
	request.Fresh = &far
	answer, err := l.far.ask(ctx, request)
	if err != nil {
		return farAnswer{}, err
	}
	l.config = near
	if answer.Kept && request.ID != "" {
		l.config = l.stored
	}
	l.config.Via = &link.Via{Shell: l.far.shell, Program: answer.Probe, Hub: l.hub}
	return answer, nil
}

// thisMachine is the name that the other machine gives to this one.
func thisMachine() string {
	hostname, _ := os.Hostname() // without one, the name is "home"
	name, _, _ := strings.Cut(strings.ToLower(hostname), ".")
	if link.CheckName(name) != nil {
		return "home"
	}
	return name
}

// applyLink writes here first, so that the other machine never has an end that this one does not know of.
func (l *Linker) applyLink(ctx context.Context, result *Plan) (err error) {
	if l.far != nil {
		if _, err := l.far.ask(ctx, farRequest{Verb: verbCheck}); err != nil {
			return err
		}
	}
	if l.job.Join != "" { // taking an invitation up again, after a new plan, does no harm
		if err := transport.TakeUp(ctx, l.config); err != nil {
			return err
		}
	}
	result.Here, err = applyEnd(ctx, result.Here)
	if err != nil {
		return err
	}
	if l.far != nil {
		answer, err := l.far.ask(context.WithoutCancel(ctx), farRequest{Verb: verbApply})
		if err != nil {
			return l.explainHalfApplied(err)
		}
		result.There = answer.Plan.plan()
	}
	if l.stored.Shell().Master != l.config.Shell().Master {
		l.stored.Shell().Logout()
	}
	if l.config.Server != nil && l.config.PeerKey == "" {
		result.Invitation = l.config.Invitation()
	}
	l.awaitLink(ctx, result)
	return nil
}

// explainHalfApplied reports a failure there after this machine's part was written. It does not wrap its cause,
// since a caller takes txn.ErrChanged to mean that nothing was written.
func (l *Linker) explainHalfApplied(cause error) error {
	hint := fmt.Sprintf("This machine's part is written. Run `relay link %s` to finish, or `relay unlink %[1]s` to give up.", l.name)
	return problem.New("", errors.New(cause.Error()), strings.TrimSpace(problem.From(cause).Hint+"\n"+hint))
}

// awaitLink starts the relay, and puts the link's real state in the result.
func (l *Linker) awaitLink(ctx context.Context, result *Plan) {
	for deadline := time.Now().Add(upTimeout); ; time.Sleep(upPoll) {
		current, err := l.fetchLink(ctx)
		if err != nil {
			result.State, result.Down = api.LinkDown, problem.From(err)
			return
		}
		result.State = current.State
		switch {
		case current.State == api.LinkUp, current.State == api.LinkInvited:
			return
		case l.far == nil && current.State == api.LinkDown: // the other machine need not be on
			result.Notes = append(result.Notes, "The link is down for now: "+strings.TrimSuffix(current.Cause, ".")+". "+current.Hint)
			return
		case time.Now().After(deadline):
			result.Down = problem.Coded(current.Code, cmp.Or(current.Cause, l.name+" has not answered"), current.Hint)
			return
		}
	}
}

// fetchLink asks the relay about the link, and starts the relay if need be.
func (l *Linker) fetchLink(ctx context.Context) (api.Link, error) {
	relay, err := client.Connect(l.host, "")
	if err != nil {
		return api.Link{}, err
	}
	return l.linkFrom(ctx, relay)
}

// peekLink is fetchLink for a plan, which must not start the relay. It returns the zero value
// if no relay runs, or the relay does not answer.
func (l *Linker) peekLink(ctx context.Context) (current api.Link) {
	if relay, isRunning := client.Running(l.folder); isRunning {
		ctx, cancel := context.WithTimeout(ctx, peekTimeout)
		defer cancel()
		current, _ = l.linkFrom(ctx, relay)
	}
	return current
}

func (l *Linker) linkFrom(ctx context.Context, relay *client.Client) (api.Link, error) {
	all, err := relay.Links(ctx)
	if err != nil {
		return api.Link{}, err
	}
	at := slices.IndexFunc(all.Links, func(one api.Link) bool { return one.Name == l.name })
	if at < 0 {
		return api.Link{}, problem.New("", errors.New("the relay does not list the link"), "See `relay status`.")
	}
	return all.Links[at], nil
}
