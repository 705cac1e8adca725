package health

import (
	"cmp"
	"errors"
	"os"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// readStore reports false if a process has the store open.
func (e *exam) readStore() bool {
	if _, held := store.Holder(e.folder); held {
		return false
	}
	err := store.Verify(e.folder)
	if err == nil {
		e.checkStoppedPager()
		return true
	}
	failure := problem.From(err)
	if failure.Code == store.CodeBusy || failure.Code == store.CodeReplaced {
		return false
	}
	e.checkStore(failure)
	return true
}

func (e *exam) checkStore(failure *problem.Error) {
	if failure == nil {
		return
	}
	path := e.folder.Messages()
	cause := sentence(failure.Cause.Error())
	switch failure.Code {
	case store.CodeDamaged:
		found := problem.Drift(failure.Code, path, cause)
		found.Hint = "Run `relay init --yes`, which sets it aside. The relay then starts a new one."
		e.Findings = append(e.Findings, found)
		e.Aside = store.AsidePath(e.folder)
	case store.CodeNewer:
		e.Findings.Fault(failure.Code, path, cause, "Upgrade relay, or start with an empty store: "+moveAway(path)+".")
	case store.CodeForeign:
		e.Findings.Fault(failure.Code, path, cause, "Move it away: "+moveAway(path)+".")
	default:
		e.Findings.Fault(cmp.Or(failure.Code, store.CodeUnusable), path, cause, failure.Hint)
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
	if err := store.Verify(host.Folder(scratch)); err != nil && problem.From(err).Code == store.CodeDamaged {
		e.checkStore(problem.From(err))
	}
}

func copyFile(from, to string) error {
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(disk.State{Source: from}.Fill(target), target.Close())
}
