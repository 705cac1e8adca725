package core

import (
	"slices"

	"agentrelay.invalid/relay/core/health"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// repairRelay examines the built-in relay and its store, plans the repairs that setup can make, and
// reports the other findings.
func (b *builder) repairRelay() {
	if b.operation != record.Setup || b.choices.ExternalProbe {
		return
	}
	checkup := health.Examine(b.Host, b.Folder, b.choices.Socket)
	report := tool.Report{Tool: ownTool, Title: "Messages", Path: string(b.Folder), Outcome: tool.Unchanged, Summary: "can be sent", Findings: checkup.Findings}
	if slices.ContainsFunc(checkup.Findings, func(f problem.Finding) bool { return f.Repairable }) {
		report.Outcome = tool.Connected
	}
	if checkup.ReplaceRelay {
		report.Summary = "the relay is replaced, and its messages are kept"
		b.plan.stopRelay = true
		b.discard(b.choices.Socket, "the socket of the relay, which is ended and started anew")
	}
	if checkup.MoveStoreTo != "" {
		b.setStoreAside(checkup.MoveStoreTo, &report)
	}
	if slices.ContainsFunc(report.Findings, func(f problem.Finding) bool { return f.Level == problem.Fault && !f.Repairable }) {
		report.Summary = "may not arrive"
	}
	if len(report.Findings) > 0 {
		b.plan.Reports = append(b.plan.Reports, report)
	}
}

func (b *builder) setStoreAside(aside string, report *tool.Report) {
	path := b.Folder.Messages()
	if !b.SetUp {
		// The file was there before the first setup. This run only reports it, and the next one moves it.
		report.Outcome = tool.Unchanged
		report.Findings = slices.Clone(report.Findings)
		for i, finding := range report.Findings {
			report.Findings[i].Repairable = finding.Repairable && finding.Path != path
		}
		return
	}
	state, _ := b.View.Stamp(path) // if it cannot be examined, the move fails and says why
	b.Move(path, aside, state, "the damaged message store, which is kept")
	b.plan.stopRelay = true
	report.Summary = "the damaged store is set aside"
	report.Notes = append(report.Notes, "The messages in it are no longer delivered. Your roles, pauses, approved pairs and `relay config` settings "+
		"were in it too, so set them again. It stays as "+b.Host.Short(aside)+".")
}
