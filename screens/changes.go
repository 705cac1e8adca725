package screens

import (
	"strings"

	"agentrelay.invalid/relay/core"
)

var actionMarks = map[core.Action]span{
	core.Create:       {good, "create"},
	core.Edit:         {caution, "edit  "},
	core.Delete:       {bad, "delete"},
	core.Rename:       {caution, "rename"},
	core.MakeFolder:   {good, "create"},
	core.RemoveFolder: {bad, "delete"},
}

// Changes is the preview: each file's outcome, then every change with its diff. With again, it
// says that an earlier preview has been overtaken.
func (a Author) Changes(plan *core.Plan, again bool) Screen {
	screen := Screen{Title: "Every file that will change"}
	text := &screen.Text
	if again {
		text.add(0, markCaution, span{strong, "A file changed after the preview, so nothing was written. This is the new plan."})
		text.gap()
	}
	a.reports(text, plan.Reports, false)
	if len(plan.Changes) == 0 {
		text.gap()
		text.say(0, plain, "Nothing needs to be written.")
	}
	afterDiff := true
	for _, change := range plan.Changes {
		diff := change.Diff()
		if afterDiff || diff != "" {
			text.gap()
		}
		a.change(text, change)
		if change.Note != "" {
			text.add(7, span{}, span{faint, change.Note})
		}
		diffLines(text, diff)
		afterDiff = diff != ""
	}
	return screen
}

func (a Author) change(text *Text, change core.Change) {
	path := a.Host.Short(change.Path)
	switch change.Action {
	case core.MakeFolder, core.RemoveFolder:
		path += "/"
	case core.Rename:
		path = a.Host.Short(change.From) + " → " + path
	}
	text.add(0, actionMarks[change.Action], span{plain, path})
}

func diffLines(text *Text, diff string) {
	for row := range strings.Lines(diff) {
		sign, rest := row[:1], strings.ReplaceAll(strings.TrimSuffix(row[1:], "\n"), "\t", "    ")
		switch sign {
		case "+":
			text.add(0, span{good, sign}, span{good, rest})
		case "-":
			text.add(0, span{bad, sign}, span{bad, rest})
		case "@":
			text.add(0, span{}, span{code, sign + rest})
		default:
			text.add(0, span{faint, sign}, span{faint, rest})
		}
	}
}
