package linker

import (
	"context"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// refuseInSession fails inside a tool's session, since only a person may link or unlink. It does
// not ask the relay, as there may be none yet.
func refuseInSession(h host.Host) error {
	survey, err := core.Detect(h, tool.Request{})
	if err != nil {
		return err
	}
	if !survey.InsideSession() {
		return nil
	}
	return problem.Coded("not_a_person", "links are for people, and this command runs inside a coding agent's session",
		"Run it in a terminal of your own.")
}

// planEnd plans one machine's part of a link: its setup, and the link's config.
func planEnd(h host.Host, request tool.Request, end link.Config) (*core.Plan, error) {
	survey, err := core.Detect(h, request)
	if err != nil {
		return nil, err
	}
	return survey.SetupWithLink(end)
}

// applyEnd applies a plan from planEnd. It fails unless the link's config is in place afterwards.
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

// removeEnd asks the relay to remove this machine's end, so that it tells the other end and the
// senders of undelivered messages. If the relay cannot start, or has removed the link already at the
// other end's request, removeEnd deletes the config itself. told is whether the other end was told.
func removeEnd(ctx context.Context, h host.Host, name string) (told bool, err error) {
	relay, err := client.Connect(h, "")
	if err == nil {
		told, err = relay.Unlink(ctx, name)
	}
	if err == nil || ctx.Err() != nil || problem.From(err).Code == "not_a_person" {
		return told, err
	}
	return false, link.Remove(host.FolderOf(h), name)
}
