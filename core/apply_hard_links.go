package core

import (
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/tools/tool"
)

// undoable returns the changes for steps that may be rolled back. A roll-back writes a deleted
// file anew, which would part it from its other hard links. So such a file is only renamed for
// now, to the temporary name that the next run removes if this one is killed.
func undoable(steps []tool.Step) []txn.Change {
	all := changes(steps)
	for i, step := range steps {
		if deletesHardLink(step) {
			all[i] = txn.Change{Op: txn.Move, From: step.Path, Path: txn.Temp(step.Path), Before: step.Before}
		}
	}
	return all
}

// renamedForDeletion returns the temporary names that undoable gives, which the cleanup deletes.
func renamedForDeletion(steps []tool.Step) (paths []string) {
	for _, step := range steps {
		if deletesHardLink(step) {
			paths = append(paths, txn.Temp(step.Path))
		}
	}
	return paths
}

func deletesHardLink(step tool.Step) bool { return step.Op == txn.Delete && step.Before.HardLinks > 1 }
