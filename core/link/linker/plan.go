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

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/health"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	// upTimeout is how long a new link has to carry its first greeting.
	upTimeout = 20 * time.Second
	upPoll    = 25 * time.Millisecond
)

func (l *Linker) planLink(ctx context.Context) (*Plan, error) {
	plan := &Plan{Operation: linking, Name: l.name}
	var acceptThere api.Accept
	if l.there != nil {
		answer, err := l.planThere(ctx)
		if err != nil {
			return nil, err
		}
		plan.There, plan.HostThere = answer.Plan.plan(), l.there.host(answer.Probe)
		plan.NameThere, acceptThere = answer.Name, answer.Accept
	}
	l.record.Accept = cmp.Or(api.Accept(l.job.Accept), l.record.Accept)
	l.record.Share = l.former.Share // a new key widens nothing
	if len(l.job.Share) > 0 {
		l.record.Share = l.job.Share
	}
	var err error
	plan.Here, err = planEnd(l.host, tool.Request{}, l.record)
	if err != nil {
		return nil, err
	}
	plan.Terms = l.terms(acceptThere)
	plan.Notes = l.cautions()
	return plan, nil
}

// planThere has the other machine plan its end, and settles this machine's record to match. The
// keys stay if the other machine still has them, and are new otherwise.
func (l *Linker) planThere(ctx context.Context) (farAnswer, error) {
	here := link.Terms{Name: l.name, Accept: api.AcceptReplies}
	request := farRequest{Verb: verbLink, Tools: l.job.ToolsThere, Accept: api.Accept(l.job.AcceptThere)}
	there := link.Terms{Name: thisMachine(), Accept: api.AcceptAll}
	if l.former.Via != nil && l.former.Via.Shell.String() == l.there.shell.String() { // as after a rebuilt container
		here.Accept = l.former.Accept
		there.Accept = cmp.Or(health.LinkStates(l.folder)[l.name].AcceptThere, there.Accept)
	}
	if l.former.Via != nil && l.former.Place == link.PlaceOf(l.folder) { // a copy must not take the original's end
		request.ID = l.former.ID
	}
	near, far, err := link.NewPair(l.folder, here, there)
	if err != nil {
		return farAnswer{}, err
	}
	request.Fresh = &far
	answer, err := l.there.ask(ctx, request)
	if err != nil {
		return farAnswer{}, err
	}
	l.record = near
	if answer.Kept && request.ID != "" {
		l.record = l.former
	}
	l.record.Via = &link.Via{Shell: l.there.shell, Program: answer.Probe, Hub: l.hub}
	return answer, nil
}

// thisMachine is the name that the other machine gives to this one.
func thisMachine() string {
	hostname, _ := os.Hostname() // without one, the name below serves
	name, _, _ := strings.Cut(strings.ToLower(hostname), ".")
	if link.CheckName(name) != nil {
		return "home"
	}
	return name
}

// planEnd plans one machine's part of a link: its setup, and the record.
func planEnd(h host.Host, request tool.Request, end link.Config) (*core.Plan, error) {
	survey, err := core.Detect(h, request)
	if err != nil {
		return nil, err
	}
	return survey.SetupWithLink(end)
}

// applyEnd fails unless the link's record is in place afterwards.
func applyEnd(ctx context.Context, planned *core.Plan) (*core.Plan, error) {
	result, err := planned.Apply(ctx, nil)
	if err != nil {
		return nil, err
	}
	failed := slices.IndexFunc(result.Reports, func(r tool.Report) bool { return r.Outcome == tool.Failed })
	if failed >= 0 && len(result.Changes) == 0 {
		return nil, result.Reports[failed].Error
	}
	return result, nil
}

// applyLink writes here first, so that nothing is ever on the other machine without a record of it on this one.
func (l *Linker) applyLink(ctx context.Context, result *Plan) (err error) {
	if l.there != nil {
		if _, err := l.there.ask(ctx, farRequest{Verb: verbCheck}); err != nil {
			return err
		}
	}
	if l.job.Join != "" { // it does no harm to take it up again, after a new plan
		if err := transport.TakeUp(ctx, l.record); err != nil {
			return err
		}
	}
	result.Here, err = applyEnd(ctx, result.Here)
	if err != nil {
		return err
	}
	if l.there != nil {
		answer, err := l.there.ask(context.WithoutCancel(ctx), farRequest{Verb: verbApply})
		if err != nil {
			return l.halfDone(err)
		}
		result.There = answer.Plan.plan()
	}
	if l.former.Shell().Master != l.record.Shell().Master {
		l.former.Shell().Logout()
	}
	if l.record.Server != nil && l.record.PeerKey == "" {
		result.Invitation = l.record.Invitation()
	}
	l.awaitLink(ctx, result)
	return nil
}

// halfDone does not wrap its cause: a caller must not take this for a run that wrote nothing.
func (l *Linker) halfDone(cause error) error {
	hint := fmt.Sprintf("This machine's part is written. Run `relay link %s` to finish, or `relay unlink %[1]s` to give up.", l.name)
	return problem.New("", errors.New(cause.Error()), strings.TrimSpace(problem.From(cause).Hint+"\n"+hint))
}

// awaitLink starts the relay, and puts the link's real state in the result.
func (l *Linker) awaitLink(ctx context.Context, result *Plan) {
	for deadline := time.Now().Add(upTimeout); ; time.Sleep(upPoll) {
		state, err := l.state(ctx)
		if err != nil {
			result.State, result.Down = string(api.LinkDown), problem.From(err)
			return
		}
		result.State = string(state.State)
		switch {
		case state.State == api.LinkUp, state.State == api.LinkInvited:
			return
		case l.there == nil && state.State == api.LinkDown: // the other machine need not be on
			result.Notes = append(result.Notes, "The link is down for now: "+strings.TrimSuffix(state.Cause, ".")+". "+state.Hint)
			return
		case time.Now().After(deadline):
			result.Down = problem.Coded(state.Code, cmp.Or(state.Cause, l.name+" has not answered"), state.Hint)
			return
		}
	}
}

func (l *Linker) state(ctx context.Context) (api.Link, error) {
	client, err := client.Connect(l.host, "")
	if err != nil {
		return api.Link{}, err
	}
	all, err := client.Links(ctx)
	if err != nil {
		return api.Link{}, err
	}
	at := slices.IndexFunc(all.Links, func(one api.Link) bool { return one.Name == l.name })
	if at < 0 {
		return api.Link{}, problem.New("", errors.New("the relay does not list the link"), "See `relay status`.")
	}
	return all.Links[at], nil
}
