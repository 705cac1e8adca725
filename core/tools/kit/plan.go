package kit

import (
	"slices"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

type planner struct {
	*tool.Draft[state]
	tool Tool
}

// Plan implements tool.Tool.
func (t Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	p := planner{tool.NewDraft[state](env, want), t}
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
			p.release(folder)
		}
	}
	for _, folder := range wanted {
		p.check(folder)
	}
	return p.Result(t.Grant(env, want.Choices))
}

// connect reports whether the folder will hold our files.
func (p *planner) connect(folder string) bool {
	intent, files := p.tool.inspect(p.Env, p.Choices, folder)
	final := intent
	for _, file := range files {
		if err := file.Obstacle(); err != nil {
			p.Reports = append(p.Reports, file.Refusal(err))
			return false
		}
	}
	var reports []tool.Report
	for i, file := range files {
		report, texts := file.Connect(&p.Writes)
		if report.Outcome == tool.Connected && !slices.Contains(p.Stored.Folders(), folder) {
			report.Findings = []problem.Finding{problem.Drift("folder-not-connected", folder, "This folder is neither connected nor declined.")}
		}
		reports = fold(reports, report)
		intent = p.tool.withTexts(intent, i, record.Union(file.Texts, texts...))
		final = p.tool.withTexts(final, i, texts)
	}
	p.Reports = append(p.Reports, reports...)
	p.Intent.put(intent)
	p.Final.put(final)
	return true
}

func (p *planner) release(folder string) {
	final, files := p.tool.inspect(p.Env, p.Choices, folder)
	done := true
	var reports []tool.Report
	for i, file := range files {
		report, texts := file.Release(&p.Writes)
		reports = fold(reports, report)
		final = p.tool.withTexts(final, i, texts)
		if report.Error != nil || len(texts) > 0 && p.Operation != record.Uninstall {
			done = false
		}
	}
	p.Reports = append(p.Reports, reports...)
	p.Final.put(final)
	if done {
		p.Final.forget(folder)
	}
}

// fold adds a file's report to those of its folder. Files that fare alike share one, to keep the
// screens short, unless the person needs to know which is meant.
func fold(reports []tool.Report, next tool.Report) []tool.Report {
	i := slices.IndexFunc(reports, func(r tool.Report) bool { return r.Outcome == next.Outcome })
	if i < 0 || next.Outcome == tool.Kept || next.Outcome == tool.Refused {
		return append(reports, next)
	}
	if reports[i].Summary != next.Summary {
		reports[i].Summary += ", " + next.Summary
	}
	reports[i].Findings = record.Union(reports[i].Findings, next.Findings...)
	return reports
}

// check adds the tool's own findings to the folder's first report.
func (p *planner) check(folder string) {
	i := slices.IndexFunc(p.Reports, func(r tool.Report) bool { return disk.Within(r.Path, folder) })
	if i >= 0 && p.tool.Check != nil {
		p.Reports[i].Findings = append(p.Reports[i].Findings, p.tool.Check(p.Env, p.Want, folder, p.Reports[i])...)
	}
}
