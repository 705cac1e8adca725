package core

import (
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// backUpAdopted copies each adopted file that may hold the person's edits, and that steps replace
// or remove. With its record lost, an edited file cannot be told from one of another release.
func (b *builder) backUpAdopted(steps []tool.Step) {
	for _, step := range steps {
		if len(b.Claimed) == 0 || !slices.Contains(b.Unfamiliar, step.Path) {
			continue
		}
		digest := disk.Digest(step.Before.Data)
		if b.plan.home.Stored.Mentions(digest) { // the record had it before anything was adopted
			continue
		}
		backup := step.Path + ".relay-backup-" + digest[:8]
		b.RemoveTempFiles(backup)
		if b.View.Kind(backup) == disk.Absent {
			b.Put(backup, disk.State{}, disk.NewFile(step.Before.Data, 0o600), edit.Opaque, "a copy of the adopted file, in case you had edited it")
			b.Steps[len(b.Steps)-1].Tool = step.Tool
		}
	}
}
