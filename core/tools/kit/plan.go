package kit

import (
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// planner holds one call of Tool.Plan.
type planner struct {
	*tool.ResultBuilder[State]
	tool Tool
}

// Plan implements tool.Tool.
func (t Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	p := planner{tool.NewResultBuilder[State](env, want), t}
	p.Stored, p.Intent, p.Final = t.load(env.State), t.load(env.State), t.load(env.State)
	var wanted, written []string
	if want.Connected {
		var unticked []string
		wanted, unticked = tool.SplitByTick(want.Targets)
		declined := record.Without(record.Union(p.Stored.Declined, unticked...), wanted...)
		p.Intent.Declined, p.Final.Declined = declined, declined
	}
	for _, folder := range wanted {
		if p.connect(folder) {
			written = append(written, folder)
		}
	}
	if t.Settings != nil {
		var reports []tool.Report
		reports, p.Intent.Settings, p.Final.Settings = t.settingsFile(env, want.Choices).Plan(&p.Writes, want, written)
		p.Reports = append(p.Reports, reports...)
	}
	for _, folder := range record.Without(p.Stored.Folders(), wanted...) {
		if _, entriesStay := p.Final.Settings[folder]; !entriesStay {
			p.disconnect(folder)
		}
	}
	for _, folder := range wanted {
		p.check(folder)
	}
	result := p.Result(t.Grant(env, want.Choices))
	result.Intent, result.Final = t.store(env.State, p.Intent), t.store(env.State, p.Final)
	return result
}

// connect plans our files in a folder, and reports whether the folder will hold them.
func (p *planner) connect(folder string) bool {
	intent, files := p.tool.inspect(p.Env, p.Choices, folder)
	final := intent
	for _, file := range files {
		if err := file.Obstacle(); err != nil && !file.Optional {
			p.Reports = append(p.Reports, file.Refusal(err))
			return false
		}
	}
	var reports []tool.Report
	for _, file := range files {
		if err := file.Obstacle(); err != nil {
			reports = append(reports, file.Refusal(err))
			continue
		}
		report, memory := file.Connect(&p.Writes)
		if report.Outcome == tool.Connected && !slices.Contains(p.Stored.Folders(), folder) {
			report.Findings = []problem.Finding{problem.Drift("folder-not-connected", folder, "This folder is neither connected nor declined.")}
		}
		reports = p.merge(reports, file, report)
		final = final.with(file.Name, memory)
		memory.Digests = record.Union(file.Memory.Digests, memory.Digests...) // a run that stops may leave either text
		intent = intent.with(file.Name, memory)
	}
	p.Reports = append(p.Reports, reports...)
	p.Intent.put(intent)
	p.Final.put(final)
	return true
}

// disconnect plans the removal of our files from a folder. The record keeps the folder
// if a file there is refused. It also keeps it, except in an uninstall, if there is something to
// remember of a file, such as that the person edited it.
func (p *planner) disconnect(folder string) {
	final, files := p.tool.inspect(p.Env, p.Choices, folder)
	done := true
	var reports []tool.Report
	for _, file := range files {
		report, memory := file.Disconnect(&p.Writes)
		reports = p.merge(reports, file, report)
		final = final.with(file.Name, memory)
		if report.Error != nil || !memory.IsEmpty() && p.Operation != record.Uninstall {
			done = false
		}
	}
	p.Reports = append(p.Reports, reports...)
	p.Final.put(final)
	if done {
		p.Final.forget(folder)
	}
}

// merge adds a file's report to those of its folder. Files with the same outcome share one report,
// to keep the screens short, unless the person needs to know which file is meant.
func (p *planner) merge(reports []tool.Report, file ownfile.OnDisk, next tool.Report) []tool.Report {
	i := slices.IndexFunc(reports, func(r tool.Report) bool { return r.Outcome == next.Outcome })
	switch {
	case next.Outcome == tool.Refused:
		return append(reports, next)
	case file.Companion:
		p.mergeCompanion(&reports[0], next)
	case i < 0 || next.Outcome == tool.Kept:
		return append(reports, next)
	default:
		if reports[i].Summary != next.Summary {
			reports[i].Summary += ", " + next.Summary
		}
		reports[i].Findings = record.Union(reports[i].Findings, next.Findings...)
	}
	return reports
}

// mergeCompanion puts what the person must know of a Companion in the report of the first file.
func (p *planner) mergeCompanion(first *tool.Report, companion tool.Report) {
	switch {
	case first.Outcome == tool.Unchanged:
		first.Outcome = companion.Outcome
		first.Findings = append(first.Findings, companion.Findings...)
	case companion.Outcome == tool.Kept:
		first.Notes = append(first.Notes, p.Host.Short(filepath.Dir(companion.Path))+" is "+companion.Summary+".")
	}
}

// check adds the tool's own findings to the folder's first report.
func (p *planner) check(folder string) {
	i := slices.IndexFunc(p.Reports, func(r tool.Report) bool { return disk.Within(r.Path, folder) })
	if i >= 0 && p.tool.Check != nil {
		p.Reports[i].Findings = append(p.Reports[i].Findings, p.tool.Check(p.Env, p.Want, folder, p.Reports[i])...)
	}
}
