package screens

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
)

// Author writes the screens for one home folder, whose paths it shortens.
type Author struct{ Host core.Host }

var (
	markGood    = span{good, "✓"}
	markPlanned = span{accent, "•"}
	markNeutral = span{faint, "–"}
	markCaution = span{caution, "!"}
	markBad     = span{bad, "✗"}
)

// outcomes lists what a plan does to each file. Drift is left out: it is what the plan mends.
func (a Author) outcomes(text *Text, plan *core.Plan) {
	mark := markPlanned
	if plan.Applied {
		mark = markGood
	}
	for _, report := range plan.Reports {
		report.Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f core.Finding) bool { return f.Repairable })
		a.report(text, report, mark)
	}
}

// report shows one file and all there is to know about it, under mark if nothing is wrong.
func (a Author) report(text *Text, report core.Report, mark span) {
	switch {
	case !report.OK():
		mark = markBad
	case report.Outcome == core.Skipped:
		mark = markNeutral
	}
	text.add(0, mark, span{strong, report.Title + "  "}, span{code, a.Host.Short(report.Path) + "  "}, span{plain, report.Summary})
	if report.Error != nil {
		a.problem(text, 2, report.Error)
	}
	for _, note := range report.Notes {
		text.add(2, markCaution, span{plain, note})
	}
	for _, finding := range report.Findings {
		a.finding(text, report, finding)
	}
}

func (a Author) finding(text *Text, report core.Report, finding core.Finding) {
	mark, cause := markCaution, finding.Cause
	if finding.Level == core.Fault {
		mark = markBad
	}
	if finding.Path != "" && finding.Path != report.Path {
		cause = a.Host.Short(finding.Path) + ": " + cause
	}
	text.add(2, mark, span{plain, cause})
	text.add(4, span{faint, "→"}, span{faint, finding.Fix})
}

func (a Author) problem(text *Text, indent int, err error) {
	short := *core.AsError(err)
	short.Path = a.Host.Short(short.Path)
	text.add(indent, span{}, span{bad, short.Error()})
	if short.Hint != "" {
		text.say(indent, plain, short.Hint)
	}
}

// Error shows a failure with its next step.
func (a Author) Error(err error) Screen {
	var text Text
	text.add(0, span{bad, "relay:"}, span{plain, err.Error()})
	if hint := core.AsError(err).Hint; hint != "" {
		text.say(0, plain, hint)
	}
	return Screen{Text: text}
}

// tally counts a plan's changes to files, such as "1 edited, 5 created".
func tally(changes []core.Change) string {
	counts := map[core.Action]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	var parts []string
	for _, kind := range []struct {
		action core.Action
		word   string
	}{{core.Edit, "edited"}, {core.Create, "created"}, {core.Rename, "renamed"}, {core.Delete, "deleted"}} {
		if n := counts[kind.action]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	return strings.Join(parts, ", ")
}
