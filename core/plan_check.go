package core

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// check refuses, ahead of the preview, a plan that could not be shown or recorded.
func (b *builder) check() error {
	steps := slices.Concat(b.plan.steps, b.plan.cleanup)
	savesRecord := len(steps) > 0 && (b.SetUp || b.operation != record.Uninstall)
	if savesRecord && !disk.Writable(string(b.Folder)) {
		return problem.New(string(b.Folder), errors.New("read-only, so the record cannot be saved"),
			"Nothing was changed. Make it writable, or set AGENT_RELAY_HOME to another folder.")
	}
	paths := []string{b.choices.Probe, b.choices.Socket}
	for _, step := range steps {
		if err := checkPreviewable(step); err != nil {
			return problem.New(step.Path, fmt.Errorf("the change cannot be previewed: %w", err), "Nothing was changed. Please report this.")
		}
		if err := b.checkOriginalHome(step); err != nil {
			return err
		}
		paths = append(paths, step.Path)
	}
	return checkUTF8(paths...)
}

// checkPreviewable refuses a step whose effect the preview could not show.
func checkPreviewable(step tool.Step) error {
	switch {
	case step.Op != txn.Write && step.Op != txn.Delete:
		return nil
	case step.Format == nil:
		return errors.New("it has no format")
	case step.Format == edit.Opaque && step.Tool != "" && step.Before.Exists() && step.After.Exists():
		return errors.New("it edits a file without showing how")
	}
	return edit.Check(step.Format, step.Before.Data, step.After.Data)
}

// checkUTF8 refuses a path that is not UTF-8, because JSON would store a different path.
func checkUTF8(paths ...string) error {
	for _, path := range paths {
		if !utf8.ValidString(path) {
			return problem.New(path, errors.New("the path is not UTF-8, so no settings file or record can name it"), "Use another folder.")
		}
	}
	return nil
}

// checkOriginalHome refuses a step in a copied home that would follow a symlink to a file of the original home.
func (b *builder) checkOriginalHome(step tool.Step) error {
	const hint = "Nothing was changed. Point the link at this home's own folder, then run the command again."
	switch {
	case b.InOriginalHome(step.Path):
		return problem.New(step.Path, errors.New("it leads into "+b.CopiedFrom+", which this home is a copy of"), hint)
	case b.SharedWithOriginal(step.Path):
		return problem.New(step.Path, errors.New("a link shares it with "+b.CopiedFrom+", which this home is a copy of"), hint)
	}
	return nil
}
