// Package plan turns choices into an ordered list of file changes, and applies it.
//
// The order is what makes a stop at any point safe: the records come first and own everything
// that may follow, then the saved originals and the probe, then each tool's files. Only then is
// anything of ours let go, and the records again come last.
package plan

import (
	"errors"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/txn"
)

// ownTool stands in a report's Tool for the product itself.
const ownTool = "relay"

// Goal is what a plan should bring about.
type Goal struct {
	Operation    record.Operation
	Choices      record.Choices   // to record afterwards; an uninstall connects nothing whatever they say
	Tools        []tool.Tool      // those to plan; any other stays as it is
	Partial      bool             // some tool is not among them
	Claimed      []tool.Lookalike // what the person says is ours
	KeepMessages bool
}

// Plan is every change, in order.
type Plan struct {
	Steps    []tool.Step // rolled back on a failure
	Tidy     []tool.Step // made once those stand, with the relay stopped if it has to be
	Reports  []tool.Report
	Messages int // how many an uninstall removes

	scene        Scene
	goal         Goal
	stopRelay    bool
	dropMessages bool
	sockets      []string
}

// builder carries a draft through the stages of Build.
type builder struct {
	*tool.Draft
	scene    Scene
	plan     *Plan
	own      tool.Report // on the probe and the product's own folder
	complete bool        // every tool was planned, and none refused
	markers  []string
}

// Build plans a goal. It only reads.
func Build(scene Scene, goal Goal) (*Plan, error) {
	b := newBuilder(scene, goal)
	toolSteps := b.stage(func() { b.planTools(goal.Tools) })
	b.complete = !goal.Partial && !slices.ContainsFunc(b.Reports, func(r tool.Report) bool { return r.Outcome == tool.Refused })
	b.plan.Reports = b.Reports
	if !b.SetUp && b.Operation != record.Uninstall && !slices.ContainsFunc(b.Reports, func(r tool.Report) bool { return r.Error == nil }) {
		return b.plan, nil // with nothing to connect, not even our own folder is made
	}

	var err error
	opening := b.stage(b.makeOwnFolder)
	support := b.stage(func() { err = errors.Join(b.saveOriginals(), b.installProbe()) })
	if err != nil {
		return nil, err
	}
	tidy := b.stage(func() {
		b.dropMessages()
		b.dropProbes()
		b.dropOriginals()
	})
	folders, ownFolders := b.emptiedFolders(slices.Concat(opening, support, toolSteps, tidy))
	steps, tidy := slices.Concat(support, toolSteps), slices.Concat(tidy, folders)
	intent, final := b.recordSteps(len(steps)+len(tidy) > 0, ownFolders)

	b.plan.Steps = firstOfEachFolder(slices.Concat(discards(b.Scratch), opening, intent, steps))
	b.plan.Tidy = slices.Concat(tidy, final)
	b.plan.sockets = b.Intent.Sockets
	if b.own.Outcome == "" && len(b.own.Notes) > 0 {
		b.own.Title, b.own.Path, b.own.Outcome, b.own.Summary = "relay", string(b.Folder), tool.Kept, "some files stay"
	}
	if b.own.Outcome != "" {
		b.plan.Reports = append(b.plan.Reports, b.own)
	}
	return b.plan, b.check()
}

func newBuilder(scene Scene, goal Goal) *builder {
	draft := &tool.Draft{
		Scene: scene.Scene, Operation: goal.Operation, Choices: goal.Choices,
		Originals: map[string][]byte{}, Hooks: map[string]string{},
	}
	if !scene.SetUp {
		draft.Stored.Rules = nil // without the other record, only the person's word makes a rule ours
	}
	draft.Stored = draft.Stored.Clone()
	for _, entry := range goal.Claimed {
		tool.Claim(entry, &draft.Stored)
	}
	if goal.Operation == record.Uninstall {
		draft.Choices.Tools = nil
	}
	draft.Intent = draft.Stored.Clone()
	draft.Intent.Choices, draft.Intent.Unfinished = goal.Choices, goal.Operation
	draft.Final = draft.Intent.Clone()

	b := &builder{Draft: draft, scene: scene, plan: &Plan{scene: scene, goal: goal}}
	b.own = tool.Report{Tool: ownTool, Title: "Probe", Path: goal.Choices.Probe}
	b.Sweep(b.Folder.Settings(), b.Folder.Rules())
	b.adoptLeftovers()
	return b
}

// stage returns the steps that plan adds.
func (b *builder) stage(plan func()) []tool.Step {
	b.Steps = nil
	plan()
	return b.Steps
}

func (b *builder) planTools(tools []tool.Tool) {
	for _, t := range tools {
		from := len(b.Steps)
		t.Plan(b.Draft)
		for i := from; i < len(b.Steps); i++ {
			b.Steps[i].Tool = t.ID()
		}
	}
}

// leaving reports whether this plan takes the product out of the home folder altogether.
func (b *builder) leaving() bool { return b.Operation == record.Uninstall && b.complete }

func (b *builder) warn(code, path, cause, fix string) {
	b.own.Findings = append(b.own.Findings, problem.Finding{Level: problem.Warning, Code: code, Path: path, Cause: cause, Fix: fix})
}

// check refuses, ahead of the preview, a plan that could not be recorded.
func (b *builder) check() error {
	steps := slices.Concat(b.plan.Steps, b.plan.Tidy)
	if len(steps) > 0 && b.Operation != record.Uninstall && !disk.Writable(string(b.Folder)) {
		return problem.New(string(b.Folder), errors.New("read-only, so the record cannot be saved"),
			"Nothing was changed. Make it writable, or set AGENT_RELAY_HOME to another folder.")
	}
	paths := []string{b.Choices.Probe, b.Choices.Socket}
	for _, step := range steps {
		paths = append(paths, step.Path)
	}
	return checkSpellable(paths...)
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

// within reports whether path is dir or lies under it.
func within(path, dir string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
