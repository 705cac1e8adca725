package linker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/health"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/problem"
)

func (l *Linker) openUnlink(ctx context.Context) error {
	l.name = remote.HostIn(l.job.Machine)
	stored, err := link.Load(l.folder, l.name)
	if err != nil && !slices.Contains(link.Names(l.folder), l.name) { // a damaged config can be removed
		return err
	}
	l.config = stored
	switch {
	case stored.Via == nil:
		l.unreachable = errors.New("this machine has no shell there")
	case stored.IsFromElsewhere(l.folder):
		l.unreachable = errors.New("this home folder is a copy, and the other end belongs to the original")
	default:
		l.unreachable = l.reachStored(ctx, *stored.Via)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if l.unreachable != nil && l.job.UninstallThere {
		return problem.New("", fmt.Errorf("relay cannot be uninstalled on %s: %w", l.name, l.unreachable),
			"Nothing was changed. Without --uninstall-there, the link is removed all the same.")
	}
	return nil
}

func (l *Linker) reachStored(ctx context.Context, via link.Via) error {
	shell, err := via.Shell.Renewed(l.host)
	if err != nil {
		return err
	}
	return l.reach(ctx, shell, via.Program)
}

func (l *Linker) planUnlink(ctx context.Context) (*Plan, error) {
	plan := &Plan{Operation: unlinking, Name: l.name, Here: planRemoval(l.folder, l.name)}
	plan.Terms = []string{
		fmt.Sprintf("This machine and %s can no longer message each other.", l.name),
		"Messages from there that no session has read are withdrawn, and stay in the log.",
	}
	plan.Notes = l.undelivered(ctx)
	err := l.unreachable
	if err == nil {
		err = l.planUnlinkThere(ctx, plan)
	}
	if err == nil || l.config.Via == nil {
		return plan, nil
	}
	if !l.farEndIsOptional() {
		return nil, err
	}
	plan.Notes = append(plan.Notes, fmt.Sprintf("Nothing can be changed on %s: %v.", l.name, err))
	return plan, nil
}

// farEndIsOptional reports whether the job is a plain unlink, which the other machine must not be able to prevent.
func (l *Linker) farEndIsOptional() bool { return l.job.Unlink && !l.job.UninstallThere }

func (l *Linker) planUnlinkThere(ctx context.Context, plan *Plan) error {
	request := farRequest{Verb: verbUnlink, ID: l.config.ID}
	if l.job.UninstallThere {
		request.Verb, request.KeepMessages = verbUninstall, l.job.KeepMessages
	}
	answer, err := l.far.ask(ctx, request)
	if err != nil {
		return err
	}
	if request.KeepMessages && !answer.KeepsMessages { // its plan would delete them
		return problem.Coded(link.CodeVersion, "the relay on "+l.name+" is too old for --keep-messages",
			"Nothing was changed. Run `relay link "+l.name+"`, which upgrades it, and then try again.")
	}
	plan.There = answer.Plan.plan()
	plan.HostThere = l.far.host(l.config.Via.Program)
	plan.NameThere = answer.Name
	return nil
}

// undelivered returns a note on each kind of message that the link's removal will leave undelivered.
func (l *Linker) undelivered(ctx context.Context) (notes []string) {
	if waiting := peekLink(ctx, l.folder, l.name).Waiting; waiting > 0 {
		notes = append(notes, fmt.Sprintf("Messages that have not crossed, and now never will: %d. Their senders are told.", waiting))
	}
	// Unlike the client, health also reads the store when no relay runs.
	held := slices.DeleteFunc(health.ReadApprovals(l.folder).Held, func(m api.HeldMessage) bool { return m.Link != l.name })
	if len(held) > 0 {
		notes = append(notes, fmt.Sprintf("Messages that wait for your approval, and now never get it: %d. They stay in `relay log`.", len(held)))
	}
	return notes
}

// applyUnlink changes the other machine first, so that a failed uninstall leaves the link here for another try.
func (l *Linker) applyUnlink(ctx context.Context, result *Plan) error {
	result.Notes = l.undelivered(ctx)
	if result.There != nil {
		ctx = context.WithoutCancel(ctx)
		answer, err := l.far.ask(ctx, farRequest{Verb: verbApply})
		switch {
		case err == nil:
			result.There = answer.Plan.plan()
		case l.farEndIsOptional():
			result.There = nil
		default:
			return err
		}
	}
	told, err := removeEnd(ctx, l.host, l.name)
	if err != nil {
		return err
	}
	here := *result.Here
	here.Applied = true
	result.Here = &here
	switch {
	case result.There != nil || told:
	case l.config.IsFromElsewhere(l.folder):
		result.Notes = append(result.Notes, fmt.Sprintf("The link was made in another home, or under another machine id, so its end on %s stays. "+
			"If nothing uses that any more, unlink it there.", l.name))
	default:
		result.Notes = append(result.Notes, fmt.Sprintf("%s could not be told, so its end stays there, and no longer works. It can be unlinked there too, and a new link from here replaces it.", l.name))
	}
	if l.config.Via != nil && l.farEndIsOptional() {
		result.Notes = append(result.Notes, fmt.Sprintf("relay stays set up on %s. To remove it, run there: %s uninstall", l.name, grant.Quote(l.config.Via.Program)))
	}
	return nil
}
