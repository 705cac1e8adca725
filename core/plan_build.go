package core

import (
	"errors"
	"slices"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ownTool is the Tool of a report on relay's own files.
const ownTool = "relay"

// builder puts a Plan together. Each phase adds steps to its Writes, and collect takes them out.
type builder struct {
	home
	goal
	tool.Writes
	// intent is the record to save before the first edit. It owns both what was ours and what will
	// be, so it is right wherever the run stops. final is the record to save after the last edit.
	intent, final record.Record

	plan     *Plan
	own      tool.Report // on the probe and relay's folder
	complete bool        // every tool was planned, and none refused
	markers  []string    // see markerSuffix
}

// build plans a goal. It only reads.
//
// The order of the steps makes it safe to stop at any point. The record is saved before any edit, and owns all
// that may follow. Then come a link, the saved originals and the probe, then each tool's files. Only the cleanup
// removes files from relay's folder, and saves the record again or deletes it. An uninstall deletes
// the messages after all that, so that a run which fails has deleted none.
func build(home home, goal goal) (*Plan, error) {
	b := newBuilder(home, goal)
	toolSteps := b.collect(b.planTools)
	reports := b.plan.Reports
	b.complete = !goal.partial && !slices.ContainsFunc(reports, func(r tool.Report) bool { return r.Outcome == tool.Refused })
	if !b.SetUp && b.operation != record.Uninstall && b.link == nil && !slices.ContainsFunc(reports, func(r tool.Report) bool { return r.Error == nil }) {
		return b.plan, nil // with nothing to connect, not even our own folder is made
	}

	var err error
	adoptedBackups := b.collect(func() { b.backUpAdopted(toolSteps) }) // ahead of the record, which ends the adoption
	ownFolder := b.collect(b.makeOwnFolder)
	support := b.collect(func() { err = errors.Join(b.saveLink(), b.saveOriginals(), b.installProbe()) })
	if err != nil {
		return nil, err
	}
	cleanup := b.collect(func() {
		b.repairRelay()
		b.dropLinks()
		b.dropProbes()
		b.dropOriginals()
	})
	erasures := b.collect(func() {
		b.dropMessages()
		b.dropHub()
	})
	folders, ownRemovals := b.emptiedFolders(slices.Concat(adoptedBackups, ownFolder, support, toolSteps, cleanup, erasures))
	steps := slices.Concat(support, toolSteps)
	cleanup = slices.Concat(cleanup, folders)
	saveIntent, saveFinal := b.recordSteps(len(steps)+len(cleanup)+len(erasures) > 0, ownRemovals)

	b.plan.steps = withoutRepeatedFolders(slices.Concat(discards(b.TempFiles), adoptedBackups, ownFolder, saveIntent, steps))
	b.plan.cleanup = slices.Concat(cleanup, saveFinal, erasures, ownRemovals, discards(b.markers))
	b.plan.erasuresFrom = len(cleanup) + len(saveFinal)
	b.plan.erasuresTo = b.plan.erasuresFrom + len(erasures)
	b.plan.sockets = b.intent.Sockets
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
	b.plan = &Plan{Operation: goal.operation, home: home, goal: goal}
	if !home.SetUp {
		b.stored = record.Record{} // without core-settings.json, a rule is ours only if the person adopts it
	}
	b.stored = b.stored.Clone()
	for _, entry := range goal.adopted {
		b.stored = tool.Claim(entry, b.stored)
	}
	b.intent = b.stored.Clone()
	b.intent.Choices = goal.choices
	b.intent.Unfinished = goal.operation
	if goal.operation == record.Setup {
		b.intent.Place = home.place()
	}
	b.final = b.intent.Clone()

	b.own = tool.Report{Tool: ownTool, Title: "Probe", Path: goal.choices.Probe}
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
			b.intent.Folders = record.Union(b.intent.Folders, step.Path)
		}
	}
	return b.Steps
}

func (b *builder) planTools() {
	for _, t := range b.tools {
		info := t.Info()
		connected := b.operation != record.Uninstall && slices.Contains(b.choices.Tools, info.ID)
		targets := slices.DeleteFunc(slices.Clone(b.targets), func(target tool.Target) bool { return target.Tool != info.ID })
		result := t.Plan(b.envFor(t), tool.Want{Operation: b.operation, Connected: connected, Choices: b.choices, Found: b.found[info.ID], Targets: targets})

		for i := range result.Steps {
			result.Steps[i].Tool = info.ID
		}
		b.Add(result.Writes)
		b.intent.Parts[info.ID] = result.Intent
		b.final.Parts[info.ID] = result.Final
		b.plan.Reports = append(b.plan.Reports, result.Reports...)
		if result.Grant != nil {
			granted := *result.Grant
			granted.Tool, granted.Title = info.ID, info.Title
			granted.Rules = append([]grant.Rule{}, granted.Rules...) // [] rather than null
			b.plan.grants = append(b.plan.grants, granted)
		}
	}
}

// removesAll reports whether this plan takes relay out of the home folder altogether.
func (b *builder) removesAll() bool { return b.operation == record.Uninstall && b.complete }

func (b *builder) warn(code, path, cause, hint string) {
	b.own.Findings = append(b.own.Findings, problem.Finding{Level: problem.Warning, Code: code, Path: path, Cause: cause, Hint: hint})
}

// discards returns the steps that delete temporary files.
func discards(paths []string) []tool.Step {
	steps := make([]tool.Step, len(paths))
	for i, path := range paths {
		steps[i] = tool.Step{Change: txn.Change{Op: txn.Discard, Path: path}, Note: "left by an interrupted run"}
	}
	return steps
}

// withoutRepeatedFolders keeps only the first step that makes each folder.
func withoutRepeatedFolders(steps []tool.Step) []tool.Step {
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

// discard plans to delete a file of ours, whatever it holds.
func (b *builder) discard(path, note string) {
	b.Steps = append(b.Steps, tool.Step{Change: txn.Change{Op: txn.Discard, Path: path}, Note: note})
}
