package core

import (
	"errors"
	"slices"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// This file turns choices into an ordered list of file changes, and applies it.
//
// The order is what makes a stop at any point safe: the records come first and own everything
// that may follow, then the saved originals and the probe, then each tool's files. Only then is
// anything of ours let go, and the records are saved again or deleted. An uninstall deletes the
// messages after all that, so that a run which fails has deleted none.

// ownTool stands in a report's Tool for the product itself.
const ownTool = "relay"

// goal is what a plan should bring about.
type goal struct {
	Operation    record.Operation
	Choices      record.Choices        // to record afterwards; an uninstall connects nothing whatever they say
	Targets      []tool.Target         // in a setup, as the person left them ticked
	Tools        []tool.Tool           // those to plan; any other stays as it is
	Found        map[string]tool.Found // by tool
	Partial      bool                  // some tool is not among them
	Claimed      []tool.Lookalike      // what the person says is ours
	KeepMessages bool
	Link         *link.Config // to save as part of a setup
}

// stepList is every change, in order.
type stepList struct {
	Steps    []tool.Step // rolled back on a failure
	Tidy     []tool.Step // made once those stand, with the relay stopped if it has to be
	Reports  []tool.Report
	Grants   []tool.Grant
	Messages int // how many an uninstall removes

	home         home
	goal         goal
	stopRelay    bool
	dropMessages bool
	dropLinks    bool
	sockets      []string

	erasuresFrom, erasuresTo int // the part of Tidy that deletes messages
}

// builder carries a plan through the phases of Build.
type builder struct {
	home
	goal
	tool.Writes
	// Intent is saved before the first edit, and Final after the last.
	Intent, Final record.Record

	plan     *stepList
	own      tool.Report // on the probe and the product's own folder
	complete bool        // every tool was planned, and none refused
	markers  []string
}

// buildSteps plans a goal. It only reads.
func buildSteps(home home, goal goal) (*stepList, error) {
	b := newBuilder(home, goal)
	toolSteps := b.collect(b.planTools)
	reports := b.plan.Reports
	b.complete = !goal.Partial && !slices.ContainsFunc(reports, func(r tool.Report) bool { return r.Outcome == tool.Refused })
	if !b.SetUp && b.Operation != record.Uninstall && b.Link == nil && !slices.ContainsFunc(reports, func(r tool.Report) bool { return r.Error == nil }) {
		return b.plan, nil // with nothing to connect, not even our own folder is made
	}

	var err error
	backups := b.collect(func() { b.backUpAdopted(toolSteps) }) // ahead of the record, which ends the adoption
	opening := b.collect(b.makeOwnFolder)
	support := b.collect(func() { err = errors.Join(b.saveOriginals(), b.installProbe(), b.saveLink()) })
	if err != nil {
		return nil, err
	}
	tidy := b.collect(func() {
		b.mendRelay()
		b.dropLinks()
		b.dropProbes()
		b.dropOriginals()
	})
	erasures := b.collect(func() {
		b.dropMessages()
		b.dropHub()
	})
	folders, ownFolders := b.emptiedFolders(slices.Concat(backups, opening, support, toolSteps, tidy, erasures))
	steps := slices.Concat(support, toolSteps)
	tidy = slices.Concat(tidy, folders)
	intent, final := b.recordSteps(len(steps)+len(tidy)+len(erasures) > 0, ownFolders)

	b.plan.Steps = firstOfEachFolder(slices.Concat(discards(b.TempFiles), backups, opening, intent, steps))
	b.plan.Tidy = slices.Concat(tidy, final, erasures, ownFolders, discards(b.markers))
	b.plan.erasuresFrom = len(tidy) + len(final)
	b.plan.erasuresTo = b.plan.erasuresFrom + len(erasures)
	b.plan.sockets = b.Intent.Sockets
	if b.own.Outcome == "" && len(b.own.Notes) > 0 {
		b.own = tool.Report{Tool: ownTool, Title: "relay", Path: string(b.Folder), Outcome: tool.Kept, Summary: "some files stay", Notes: b.own.Notes}
	}
	if b.own.Outcome != "" {
		b.plan.Reports = append(b.plan.Reports, b.own)
	}
	return b.plan, b.check()
}

func newBuilder(home home, goal goal) *builder {
	b := &builder{home: home, goal: goal, Writes: tool.NewWrites(home.View)}
	b.plan = &stepList{home: home, goal: goal}
	if !home.SetUp {
		b.Stored = record.Record{} // without the settings record, only the person's word makes a rule ours
	}
	b.Stored = b.Stored.Clone()
	for _, entry := range goal.Claimed {
		b.Stored = tool.Claim(entry, b.Stored)
	}
	b.Intent = b.Stored.Clone()
	b.Intent.Choices = goal.Choices
	b.Intent.Unfinished = goal.Operation
	if goal.Operation == record.Setup {
		b.Intent.Place = home.place()
	}
	b.Final = b.Intent.Clone()

	b.own = tool.Report{Tool: ownTool, Title: "Probe", Path: goal.Choices.Probe}
	b.RemoveTempFiles(b.Folder.Settings(), b.Folder.Rules())
	b.adoptLeftovers()
	return b
}

// collect returns the steps that a phase adds, and records the folders that they make.
func (b *builder) collect(phase func()) []tool.Step {
	b.Steps = nil
	phase()
	for _, step := range b.Steps {
		if step.Op == txn.MakeFolder {
			b.Intent.Folders = record.Union(b.Intent.Folders, step.Path)
		}
	}
	return b.Steps
}

func (b *builder) planTools() {
	for _, t := range b.Tools {
		info := t.Info()
		connected := b.Operation != record.Uninstall && slices.Contains(b.Choices.Tools, info.ID)
		targets := slices.DeleteFunc(slices.Clone(b.Targets), func(target tool.Target) bool { return target.Tool != info.ID })
		result := t.Plan(b.For(t), tool.Want{Operation: b.Operation, Connected: connected, Choices: b.Choices, Found: b.Found[info.ID], Targets: targets})

		for i := range result.Steps {
			result.Steps[i].Tool = info.ID
		}
		b.Add(result.Writes)
		b.Intent.Parts[info.ID] = result.Intent
		b.Final.Parts[info.ID] = result.Final
		b.plan.Reports = append(b.plan.Reports, result.Reports...)
		if result.Grant != nil {
			granted := *result.Grant
			granted.Tool, granted.Title = info.ID, info.Title
			granted.Rules = append([]grant.Rule{}, granted.Rules...) // [] rather than null
			b.plan.Grants = append(b.plan.Grants, granted)
		}
	}
}

// leaving reports whether this plan takes the product out of the home folder altogether.
func (b *builder) leaving() bool { return b.Operation == record.Uninstall && b.complete }

func (b *builder) warn(code, path, cause, fix string) {
	b.own.Findings = append(b.own.Findings, problem.Finding{Level: problem.Warning, Code: code, Path: path, Cause: cause, Hint: fix})
}

func discards(paths []string) []tool.Step {
	steps := make([]tool.Step, len(paths))
	for i, path := range paths {
		steps[i] = tool.Step{Change: txn.Change{Op: txn.Discard, Path: path}, Note: "left by an interrupted run"}
	}
	return steps
}

func firstOfEachFolder(steps []tool.Step) []tool.Step {
	made := map[string]bool{}
	return slices.DeleteFunc(steps, func(step tool.Step) bool {
		if step.Op != txn.MakeFolder {
			return false
		}
		again := made[step.Path]
		made[step.Path] = true
		return again
	})
}
