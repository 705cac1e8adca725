package screens

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ownTool is the Tool of a report that is about relay's own files.
const ownTool = "relay"

// Author builds the wizard's screens. It holds the host so that it can shorten paths to ~/… and spell
// commands so that they work as typed there.
type Author struct{ Host host.Host }

var (
	markGood    = span{good, "✓"}
	markPlanned = span{accent, "•"}
	markBullet  = span{faint, "•"}
	markPending = span{faint, "·"}
	markNeutral = span{faint, "–"}
	markCaution = span{caution, "!"}
	markBad     = span{bad, "✗"}
)

// commandInProse is one of our commands, as sentences spell it.
var commandInProse = lazy.Regexp("`relay [^`]*`")

// prose splits one of relay's own sentences into spans. Each `relay …` command in it is highlighted,
// and respelled so that it works as typed on this host.
func (a Author) prose(look style, sentence string) (spans []span) {
	copied := 0
	for _, at := range commandInProse().FindAllStringIndex(sentence, -1) {
		spans = append(spans, span{look, sentence[copied:at[0]]}, span{code, core.AsTyped(a.Host, sentence[at[0]:at[1]])})
		copied = at[1]
	}
	return append(spans, span{look, sentence[copied:]})
}

// addProse appends each line of relay's own sentences as a paragraph; see prose.
func (a Author) addProse(text *Text, indent int, sentences string) {
	for row := range strings.Lines(sentences) {
		text.add(indent, span{}, a.prose(plain, strings.TrimSuffix(row, "\n"))...)
	}
}

// addOutcomes lists what a plan does to each file.
func (a Author) addOutcomes(text *Text, plan *core.Plan) {
	mark := markPlanned
	if plan.Applied {
		mark = markGood
	}
	for _, report := range withoutRepairable(plan.Reports) {
		a.addReport(text, report, mark)
	}
}

// withoutRepairable leaves out the findings that applying the plan repairs.
func withoutRepairable(reports []tool.Report) []tool.Report {
	reports = slices.Clone(reports)
	for i, report := range reports {
		reports[i].Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f problem.Finding) bool { return f.Repairable })
	}
	return reports
}

// addReport appends one file's report, with its error, notes and findings. mark is used unless the
// file has a fault or was skipped.
func (a Author) addReport(text *Text, report tool.Report, mark span) {
	switch {
	case !report.OK():
		mark = markBad
	case report.Outcome == tool.Skipped:
		mark = markNeutral
	}
	heading := []span{{strong, report.Title + gutter}}
	if report.Path != "" {
		heading = append(heading, span{code, a.Host.Short(report.Path) + gutter})
	}
	text.add(0, mark, append(heading, a.prose(plain, report.Summary)...)...)
	if report.Error != nil {
		failure := *report.Error
		if failure.Path != "" && failure.Path == report.Path { // the heading has the rest
			failure.Path = filepath.Base(failure.Path)
		}
		a.addError(text, 2, span{}, &failure)
	}
	for _, note := range report.Notes {
		text.add(2, markCaution, a.prose(plain, note)...)
	}
	for _, finding := range report.Findings {
		a.addFinding(text, report, finding)
	}
}

func (a Author) addFinding(text *Text, report tool.Report, finding problem.Finding) {
	mark, cause := markCaution, finding.Cause
	if finding.Level == problem.Fault {
		mark = markBad
	}
	if finding.Path != "" && finding.Path != report.Path {
		cause = a.Host.Short(finding.Path) + ": " + cause
	}
	a.causeAndHint(text, 2, mark, cause, finding.Hint)
}

func (a Author) causeAndHint(text *Text, indent int, mark span, cause, fix string) {
	text.add(indent, mark, a.prose(plain, cause)...)
	if fix != "" {
		text.add(indent+2, span{faint, "→"}, a.prose(faint, fix)...)
	}
}

// addError appends an error, with its hint beneath.
func (a Author) addError(text *Text, indent int, mark span, err error) {
	short := *problem.From(err)
	short.Path = a.Host.Short(short.Path)
	text.add(indent, mark, a.prose(bad, short.Error())...)
	if mark.text != "" {
		indent += 2
	}
	a.addProse(text, indent, short.Hint)
}

// Error shows a command's failure, with its hint.
func (a Author) Error(err error) Screen {
	var text Text
	text.add(0, span{bad, "relay:"}, a.prose(plain, err.Error())...)
	a.addProse(&text, 0, problem.From(err).Hint)
	return Screen{Text: text}
}
