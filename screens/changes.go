package screens

import (
	"strings"

	"agentrelay.invalid/relay/core"
)

const maxHang = 20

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
	a.outcomes(text, plan)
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
		row = strings.ReplaceAll(strings.TrimSuffix(row, "\n"), "\t", "  ")
		switch sign := row[:1]; sign {
		case "@":
			text.add(0, span{}, span{code, row})
		case `\`:
			text.add(0, span{}, span{faint, row})
		default:
			// The indentation goes with the sign, so that a long line wraps under its own start.
			lead := min(len(row)-len(strings.TrimLeft(row[1:], " ")), maxHang)
			colour := map[string]role{"+": good, "-": bad, " ": faint}[sign]
			*text = append(*text, line{mark: span{colour, row[:lead]}, spans: []span{{colour, row[lead:]}}, snug: true})
		}
	}
}
