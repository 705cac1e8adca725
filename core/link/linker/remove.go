package linker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/health"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

func (l *Linker) openUnlink(ctx context.Context) error {
	l.name = hostIn(l.job.Machine)
	former, err := link.Load(l.folder, l.name)
	if err != nil && !slices.Contains(link.Names(l.folder), l.name) { // a damaged record can be removed
		return err
	}
	l.record = former
	switch {
	case former.Via == nil:
		l.unreachable = errors.New("this machine has no shell there")
	case former.Place != link.PlaceOf(l.folder):
		l.unreachable = errors.New("this home folder is a copy, and the other end belongs to the original")
	default:
		l.unreachable = l.reachFormer(ctx, *former.Via)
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

func (l *Linker) reachFormer(ctx context.Context, via link.Via) error {
	shell, err := via.Shell.Renewed(l.host)
	if err != nil {
		return err
	}
	return l.reach(ctx, shell, via.Program)
}

func (l *Linker) planUnlink(ctx context.Context) (*Plan, error) {
	plan := &Plan{Operation: unlinking, Name: l.name, Here: planRemoval(l.folder, l.name)}
	plan.Terms = []string{fmt.Sprintf("This machine and %s can no longer message each other.", l.name)}
	plan.Notes = l.undelivered()
	err := l.unreachable
	if err == nil {
		err = l.planUnlinkThere(ctx, plan)
	}
	if err == nil || l.record.Via == nil {
		return plan, nil
	}
	if !l.canDoWithoutThere() {
		return nil, err
	}
	plan.Notes = append(plan.Notes, fmt.Sprintf("Nothing can be changed on %s: %v.", l.name, err))
	return plan, nil
}

// canDoWithoutThere is true of a plain unlink, which the other machine must not be able to prevent.
func (l *Linker) canDoWithoutThere() bool { return l.job.Unlink && !l.job.UninstallThere }

func (l *Linker) planUnlinkThere(ctx context.Context, plan *Plan) error {
	request := farRequest{Verb: verbUnlink, ID: l.record.ID}
	if l.job.UninstallThere {
		request.Verb = verbUninstall
	}
	answer, err := l.there.ask(ctx, request)
	if err != nil {
		return err
	}
	plan.There = answer.Plan.plan()
	plan.HostThere = l.there.host(l.record.Via.Program)
	plan.NameThere = answer.Name
	return nil
}

// undelivered returns a note on each kind of message that the link's removal will fail.
func (l *Linker) undelivered() (notes []string) {
	if waiting := health.LinkStates(l.folder)[l.name].Waiting; waiting > 0 {
		notes = append(notes, fmt.Sprintf("Messages that have not crossed, and now never will: %d. Their senders are told.", waiting))
	}
	held := slices.DeleteFunc(health.ReadApprovals(l.folder).Held, func(m api.HeldMessage) bool { return m.Link != l.name })
	if len(held) > 0 {
		notes = append(notes, fmt.Sprintf("Messages that wait for your approval, and now never get it: %d. They stay in `relay log`.", len(held)))
	}
	return notes
}

// planRemoval lists what removeEnd deletes. A name of "" stands for a link that is gone already.
func planRemoval(folder host.Folder, name string) *core.Plan {
	plan := &core.Plan{Operation: unlinking, Reports: []tool.Report{}, Changes: []core.Change{}}
	if name == "" {
		return plan
	}
	plan.Changes = append(plan.Changes, core.Change{Action: core.Delete, Path: link.Path(folder, name), Note: "the link, with this machine's key for it"})
	if len(link.Names(folder)) == 1 {
		plan.Changes = append(plan.Changes, core.Change{Action: core.RemoveFolder, Path: link.Dir(folder), Note: "with anything that was on its way"})
	}
	return plan
}

// removeEnd goes through the relay, which tells the other end and the senders of what is left.
// It also succeeds if the relay cannot start, or has removed the link at the other end's word.
func removeEnd(ctx context.Context, h host.Host, name string) (told bool, err error) {
	client, err := client.Connect(h, "")
	if err == nil {
		told, err = client.Unlink(ctx, name)
	}
	if err == nil || ctx.Err() != nil || problem.From(err).Code == "not_a_person" {
		return told, err
	}
	return false, link.Remove(host.FolderOf(h), name)
}

// applyUnlink goes there first, so that a failed uninstall leaves the link here for another try.
func (l *Linker) applyUnlink(ctx context.Context, result *Plan) error {
	result.Notes = l.undelivered()
	if result.There != nil {
		ctx = context.WithoutCancel(ctx)
		answer, err := l.there.ask(ctx, farRequest{Verb: verbApply})
		switch {
		case err == nil:
			result.There = answer.Plan.plan()
		case l.canDoWithoutThere():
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
	if result.There == nil && !told {
		result.Notes = append(result.Notes, fmt.Sprintf("%s could not be told, so its end stays there, and no longer works. It can be unlinked there too.", l.name))
	}
	if l.record.Via != nil && l.canDoWithoutThere() {
		result.Notes = append(result.Notes, fmt.Sprintf("relay stays set up on %s. To remove it, run there: %s uninstall", l.name, grant.Quote(l.record.Via.Program)))
	}
	return nil
}
