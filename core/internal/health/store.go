package health

import (
	"cmp"
	"errors"
	"os"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/database"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// readStore reports false if a process has the store open.
func (e *exam) readStore() bool {
	if _, held := database.Holder(e.folder); held {
		return false
	}
	err := store.Verify(e.folder)
	if err == nil {
		e.checkStoppedPager()
		return true
	}
	failure := wire.ErrorOf(err)
	if failure.Code == database.CodeBusy || failure.Code == database.CodeReplaced {
		return false
	}
	e.checkStore(failure)
	return true
}

func (e *exam) checkStore(failure *wire.Error) {
	if failure == nil {
		return
	}
	path := e.folder.Messages()
	cause := sentence(failure.Message)
	switch failure.Code {
	case database.CodeDamaged:
		found := finding.Drift(failure.Code, path, cause)
		found.Fix = "Run `relay init --yes`, which sets it aside. The relay then starts a new one."
		e.Findings = append(e.Findings, found)
		e.Aside = store.AsidePath(e.folder)
	case database.CodeNewer:
		e.Findings.Fault(failure.Code, path, cause, "Upgrade relay, or start with an empty store: "+moveAway(path)+".")
	case database.CodeForeign:
		e.Findings.Fault(failure.Code, path, cause, "Move it away: "+moveAway(path)+".")
	default:
		e.Findings.Fault(cmp.Or(failure.Code, database.CodeUnusable), path, cause, failure.Hint)
	}
}

// checkHeldStore reads a copy of the store, which a frozen relay keeps locked, so that one repair
// mends both. If no copy can be made, the next status finds any damage.
func (e *exam) checkHeldStore() {
	scratch, err := os.MkdirTemp(e.host.Getenv("TMPDIR"), "relay-store-")
	if err != nil {
		return
	}
	defer os.RemoveAll(scratch)
	if copyFile(e.folder.Messages(), host.Folder(scratch).Messages()) != nil {
		return
	}
	if err := store.Verify(host.Folder(scratch)); err != nil && problem.From(err).Code == database.CodeDamaged {
		e.checkStore(wire.ErrorOf(err))
	}
}

func copyFile(from, to string) error {
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(disk.State{Source: from}.Fill(target), target.Close())
}
