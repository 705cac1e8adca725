package linker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

func (l *Linker) planLink(ctx context.Context) (*Plan, error) {
	plan := &Plan{Operation: linking, Name: l.name}
	var formerThere api.Accept
	if l.far != nil {
		knownThere := l.knownThere(ctx)
		answer, err := l.planLinkThere(ctx, knownThere)
		if err != nil {
			return nil, err
		}
		plan.There, plan.HostThere = answer.Plan.plan(), l.far.host(answer.Probe)
		plan.NameThere, plan.AcceptThere = answer.Name, answer.Accept
		formerThere = cmp.Or(answer.Former, knownThere)
		plan.Notes = l.cautionsThere(answer, formerThere)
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
	plan.Accept = l.config.Accept
	plan.Terms = l.terms(plan.AcceptThere)
	plan.Notes = slices.Concat(l.widenings(formerThere, plan.AcceptThere), plan.Notes, l.cautions())
	return plan, nil
}

// isRepair reports whether a link has the name already, even one whose config is damaged.
func (l *Linker) isRepair() bool { return disk.Exists(link.Path(l.folder, l.name)) }

// knownThere returns the stricter of the level that was agreed for the other machine and the one that it
// last reported, or "" if neither is known.
func (l *Linker) knownThere(ctx context.Context) api.Accept {
	heard := cmp.Or(peekLink(ctx, l.folder, l.name).AcceptThere, link.LoadMemory(l.folder, l.stored.ID).AcceptThere)
	return link.Stricter(l.stored.AcceptThere, heard)
}

// planLinkThere has the other machine plan its end, and sets this machine's config to match. The
// keys stay if the other machine still has them, and are new otherwise.
func (l *Linker) planLinkThere(ctx context.Context, knownThere api.Accept) (farAnswer, error) {
	here := link.Terms{Name: l.name, Accept: api.AcceptReplies}
	there := link.Terms{Name: thisMachine(), Accept: api.AcceptAll}
	if l.isRepair() { // a level that is not known may have been the narrowest
		here.Accept = link.Stricter(here.Accept, cmp.Or(l.stored.Accept, api.AcceptHold))
		there.Accept = cmp.Or(knownThere, api.AcceptHold)
	}
	near, far, err := link.NewPair(l.folder, here, there)
	if err != nil {
		return farAnswer{}, err
	}
	far.PeerHome = link.HomeOf(l.folder)
	request := farRequest{
		Verb: verbLink, Fresh: &far, Others: l.otherLinks(), Tools: l.job.ToolsThere,
		Accept: api.Accept(l.job.AcceptThere), AtMost: l.stored.AcceptThere,
	}
	if l.stored.IsFromElsewhere(l.folder) { // a copy must not take the original's end
		request.CopiedID, request.FormerHome = l.stored.ID, l.stored.FormerHome(l.folder)
	} else {
		request.ID = l.stored.ID
	}
	answer, err := l.far.ask(ctx, request)
	if err != nil {
		return farAnswer{}, err
	}
	if name := answer.LinkedBackAs; link.IsName(name) {
		return farAnswer{}, problem.Coded("link_exists", fmt.Sprintf("%s is linked to this machine already, and is called %s here", l.name, name),
			fmt.Sprintf("A link carries messages both ways: see `relay agents`. To run it from this end, add --name %s.", name))
	}
	sameMachine := answer.Former != "" || l.stored.Via != nil && l.stored.Via.Shell.String() == l.far.shell.String()
	if sameMachine && l.stored.ID != "" { // as after a rebuilt container
		near.Accept = l.stored.Accept
	}
	l.config = near
	if answer.Kept && request.ID != "" && l.stored.Via != nil {
		l.config = l.stored
	}
	l.config.Via = &link.Via{Shell: l.far.shell, Program: answer.Probe, Hub: l.hub}
	l.config.PeerHome, l.config.AcceptThere = answer.Home, link.Stricter(answer.Accept)
	return answer, nil
}

// otherLinks returns the name of each other link of this machine, by its id.
func (l *Linker) otherLinks() map[string]string {
	names := map[string]string{}
	for _, name := range link.Names(l.folder) {
		if config, err := link.Load(l.folder, name); err == nil && name != l.name {
			names[config.ID] = name
		}
	}
	return names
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

// applyLink writes here first, so that the terms are on record before the other machine changes, and that
// machine never has an end that this one does not know of.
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
		if len(result.Here.Changes) > 0 { // a run that was to write nothing has had no consent
			l.far.shell.Logins.StartSaving()
		}
		answer, err := l.far.ask(context.WithoutCancel(ctx), farRequest{Verb: verbApply})
		if err != nil {
			return l.explainHalfApplied(err)
		}
		result.There = answer.Plan.plan()
	}
	if l.stored.Shell().Master != l.config.Shell().Master {
		l.stored.Shell().Logout()
	}
	l.awaitLink(ctx, result)
	if l.config.Server != nil && l.config.PeerKey == "" && result.Down == nil {
		result.Invitation = l.config.Invitation()
	}
	return nil
}

// explainHalfApplied reports a failure there after this machine's part was written. It does not wrap its cause,
// since a caller takes txn.ErrChanged to mean that nothing was written.
func (l *Linker) explainHalfApplied(cause error) error {
	hint := fmt.Sprintf("This machine's part is written. Run `relay link %s` to finish, or `relay unlink %[1]s` to give up.", l.name)
	return problem.New("", errors.New(cause.Error()), strings.TrimSpace(problem.From(cause).Hint+"\n"+hint))
}
