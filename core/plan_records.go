package core

import (
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	settingsNote = "the record of your choices, and of what setup found"
	rulesNote    = "the record of the rules that setup added"
)

// recordSteps saves the record's two files ahead of the edits, if there are any, and again after
// them. core-settings.json is the first to be written and the last to be deleted.
func (b *builder) recordSteps(edits bool, ownFolders []tool.Step) (intent, final []tool.Step) {
	settings, rules := b.settingsFile, b.rulesFile
	put := func(path string, state *disk.State, data []byte, note string) {
		next := disk.State{}
		if data != nil {
			next = disk.NewFile(data, 0o600)
		}
		b.Steps = append(b.Steps, tool.Replace(path, *state, next, edit.Text, note)...)
		*state = next
	}
	// An uninstall with no record does not write one.
	recorded := b.SetUp || b.operation != record.Uninstall
	b.noteUnfinished()

	intent = b.collect(func() {
		if recorded && (edits || !b.SetUp || b.removesAll()) {
			put(b.Folder.Settings(), &settings, b.intent.EncodeSettings(), settingsNote)
			put(b.Folder.Rules(), &rules, b.intent.EncodeRules(), rulesNote)
		}
	})
	final = b.collect(func() {
		if b.removesAll() {
			b.markOwnFolders(ownFolders)
			put(b.Folder.Rules(), &rules, nil, rulesNote)
			put(b.Folder.Settings(), &settings, nil, settingsNote)
		} else if recorded {
			put(b.Folder.Rules(), &rules, b.final.EncodeRules(), rulesNote)
			put(b.Folder.Settings(), &settings, b.final.EncodeSettings(), settingsNote)
		}
	})
	return intent, final
}

// noteUnfinished keeps the record's Unfinished field set for as long as some run has work left.
func (b *builder) noteUnfinished() {
	earlier := b.stored.Unfinished
	switch {
	case b.operation == record.Uninstall:
	case b.partial && earlier != b.operation:
		b.final.Unfinished = earlier
	default:
		b.final.Unfinished = ""
	}
	if earlier != "" && b.operation == record.Setup {
		found := problem.Drift("interrupted", b.Folder.Settings(), "An earlier "+string(earlier)+" did not finish.")
		found.Hint = "Run `relay init --yes` to be set up, or `relay uninstall` to remove everything."
		b.own.Findings = append(b.own.Findings, found)
	}
}
