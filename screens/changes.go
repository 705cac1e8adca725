package screens

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
)

const (
	diffPaneWidth = 56
	backupSuffix  = ".relay-desktop-backup"
)

const previewOutdated = "A file changed after the preview, so nothing was written. This is the new plan."

var actionMarks = map[core.Action]span{
	core.Create:       {good, "create"},
	core.Edit:         {code, "edit  "},
	core.Delete:       {bad, "delete"},
	core.Rename:       {code, "rename"},
	core.MakeFolder:   {good, "create"},
	core.RemoveFolder: {bad, "delete"},
}

// changedFile is a change with its diff worked out.
type changedFile struct {
	core.Change
	personal     bool
	counts       []span
	diff         string
	revealedDiff func() string
}

// isBookkeeping reports whether no tool reads the file: it is relay's own, a backup or a folder.
func isBookkeeping(f core.Change) bool {
	isFolder := f.Action == core.MakeFolder || f.Action == core.RemoveFolder
	isBackup := f.Action != core.Rename && strings.HasSuffix(f.Path, backupSuffix)
	return f.Tool == "" || isFolder || isBackup
}

// masked reports whether the diff hides any of the person's own values.
func (f changedFile) masked() bool { return f.personal && strings.Contains(f.diff, "hidden)") }

// Changes is the preview: a list of files, with the highlighted one's diff. With again, it says
// that an earlier preview is out of date.
func (a Author) Changes(plan *core.Plan, again bool) Screen {
	var files []changedFile
	for _, change := range plan.Changes {
		files = append(files, changedFile{change, change.Personal(), lineCounts(change.Lines()), change.Diff(), change.RevealedDiff})
	}
	return a.changes(plan, files, again)
}

func (a Author) changes(plan *core.Plan, files []changedFile, again bool) Screen {
	screen := Screen{Title: "Every file that will change"}
	if again {
		screen.Text.add(0, markCaution, span{strong, previewOutdated})
	}
	if len(files) == 0 {
		screen.Text.addLines(0, plain, "Nothing needs to be written.")
	}
	var listed, folded []changedFile
	for _, file := range files {
		if isBookkeeping(file.Change) {
			folded = append(folded, file)
		} else {
			listed = append(listed, file)
		}
	}
	screen.Items = a.fileItems(listed)
	if len(folded) > 0 {
		screen.Items = append(screen.Items, foldItem(folded))
		screen.foldFrom = len(screen.Items)
		screen.Items = append(screen.Items, a.fileItems(folded)...)
	}
	masked := slices.ContainsFunc(files, changedFile.masked)
	screen.pane = pane{caption: "What changes", openLabel: "whole diff", minWidth: diffPaneWidth, long: true, masked: masked}

	files = slices.Concat(listed, folded)
	opening := screen.Text
	screen.briefText = slices.Concat(opening, a.fileList(files, func(file changedFile) bool { return file.personal }))
	screen.fullText = func() Text {
		text := slices.Clone(opening)
		a.addOutcomes(&text, plan)
		text.gap()
		return append(text, a.fileList(files, func(changedFile) bool { return true })...)
	}
	return screen
}

func (a Author) fileItems(files []changedFile) (items []Item) {
	for _, file := range files {
		detail := func(revealed bool) (text Text) {
			text.addLines(0, plain, file.purpose())
			diff := file.diff
			if revealed && file.masked() {
				diff = file.revealedDiff()
			} else if file.masked() && file.Action == core.Edit {
				text.addLines(0, faint, "Your own values are hidden, and stay as they are.")
			}
			addDiff(&text, diff)
			return text
		}
		items = append(items, Item{lead: actionMarks[file.Action], Label: a.changedPath(file.Change), tail: file.counts, detail: detail})
	}
	return items
}

func (f changedFile) purpose() string {
	switch {
	case f.Note != "":
		return f.Note
	case f.Action == core.MakeFolder:
		return "a new folder"
	case f.Action == core.RemoveFolder:
		return "a folder that setup made, and that is empty by then"
	}
	return "a file of relay's own"
}

func bookkeepingLabel(files int) string { return fmt.Sprintf("relay's own bookkeeping (%d)", files) }

// foldItem returns the one item that stands for all the bookkeeping files until it is unfolded.
func foldItem(folded []changedFile) Item {
	const meaning = "What relay needs for itself: a copy of this program for sessions to run, records and backups for an exact uninstall, and folders."
	return Item{lead: foldMark(false), Label: bookkeepingLabel(len(folded)), detail: staticDetail(paragraph(span{plain, meaning}))}
}

func foldMark(unfolded bool) span {
	if unfolded {
		return span{faint, "     ▾"}
	}
	return span{faint, "     ▸"}
}

// fileList names every file, and gives the diffs of some.
func (a Author) fileList(files []changedFile, withDiff func(changedFile) bool) (text Text) {
	for _, file := range files {
		shown := file.diff != "" && withDiff(file)
		if shown {
			text.gap()
		}
		row := []span{{plain, a.changedPath(file.Change)}}
		if file.counts != nil {
			row = slices.Concat(row, []span{{plain, gutter}}, file.counts)
		}
		text.add(0, actionMarks[file.Action], row...)
		if file.Note != "" {
			text.add(7, span{}, span{faint, file.Note})
		}
		if shown {
			addDiff(&text, file.diff)
			text.gap()
		}
	}
	return text
}

func (a Author) changedPath(change core.Change) string {
	path := a.Host.Short(change.Path)
	switch change.Action {
	case core.MakeFolder, core.RemoveFolder:
		return path + "/"
	case core.Rename:
		return a.Host.Short(change.From) + " → " + path
	}
	return path
}
