package health

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const gigabyte = 1_000_000_000

// checkStoreOffline examines the store while no relay runs. It reports false if a process has the store open.
func (e *exam) checkStoreOffline() bool {
	check := daemon.CheckStore(e.folder)
	e.reportStore(check.Failure)
	e.reportPager(check.PagerFailure)
	if check.PagerIsSet {
		e.Findings.Warn("pager-stopped", "", "The relay is not running, so the notify command does not run.",
			"It starts with your next session, or now with `relay agents`.")
	}
	return !check.InUse
}

func (e *exam) reportStore(failure *problem.Error) {
	if failure == nil {
		return
	}
	path := e.folder.Messages()
	cause := sentence(failure.Cause.Error())
	switch failure.Code {
	case api.CodeStoreDamaged:
		found := problem.Drift(failure.Code, path, cause)
		found.Hint = "Run `relay init --yes`, which sets it aside. The relay then starts a new one."
		e.Findings = append(e.Findings, found)
		e.MoveStoreTo = daemon.NextAsidePath(e.folder)
	case api.CodeStoreNewer:
		e.Findings.Fault(failure.Code, path, cause, "Upgrade relay, or start with an empty store: "+moveAwayCommand(path)+".")
	case api.CodeStoreForeign:
		e.Findings.Fault(failure.Code, path, cause, "Move it away: "+moveAwayCommand(path)+".")
	default:
		e.Findings.Fault(cmp.Or(failure.Code, api.CodeStoreUnusable), path, cause, failure.Hint)
	}
}

// checkLockedStore reads a copy of a store that a frozen relay keeps locked, so that one repair can
// replace the relay and set a damaged store aside. If no copy can be made, the next status finds any damage.
func (e *exam) checkLockedStore() {
	scratch, err := os.MkdirTemp(e.host.Getenv("TMPDIR"), "relay-store-")
	if err != nil {
		return
	}
	defer os.RemoveAll(scratch)
	if copyFile(e.folder.Messages(), host.Folder(scratch).Messages()) != nil {
		return
	}
	if failure := daemon.CheckStore(host.Folder(scratch)).Failure; failure != nil && failure.Code == api.CodeStoreDamaged {
		e.reportStore(failure)
	}
}

func copyFile(from, to string) error {
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(disk.State{Source: from}.Fill(target), target.Close())
}

// checkStoreSize warns of a large store, because no message is deleted unless the person asks.
func (e *exam) checkStoreSize() {
	if size := daemon.StoreSize(e.folder); size > gigabyte {
		e.Findings.Warn("folder-large", string(e.folder), fmt.Sprintf("Messages and attachments take %.1f GB.", float64(size)/gigabyte),
			"To have older ones deleted once they are read and answered, run `relay config set keep 30d`, or give fewer days.")
	}
}

func (e *exam) checkSetAside() {
	for _, file := range daemon.SetAsideFiles(e.folder) {
		e.Findings.Warn("store-set-aside", file.Path, "A damaged message store was set aside here, and its messages are not delivered.",
			fmt.Sprintf("When you no longer need it, run `rm %s`.", grant.Quote(file.Path)))
	}
}

// reportPager reports a failure of the notify command. It only warns, since
// messages still pass and a setup cannot mend the notify command.
func (e *exam) reportPager(failure string) {
	if failure != "" {
		e.Findings.Warn("pager-failed", "", failure, "See what you missed with `relay inbox` and `relay agents`. "+
			"Mend the command with `relay config set notify 'COMMAND'`, from a shell in which it works.")
	}
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
