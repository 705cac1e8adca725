package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// CodeHub is the error code for a failure of relay-hub.
const CodeHub = "link_hub"

// exitFailed is the status with which relay-hub exits when it cannot use its folder.
const exitFailed = 1

var errKilled = errors.New("the system killed it")

// storageError is a failure to use the hub's folder.
type storageError struct{ error }

func (e storageError) Unwrap() error { return e.error }

// HubCannotWrite reports whether the hub has failed because of its folder, as on a full disk.
func HubCannotWrite(err error) bool {
	_, is := errors.AsType[storageError](err)
	return is
}

// exitCause says why a hub has exited by itself. Call it only after exited is closed.
func (p *process) exitCause() error {
	state := p.cmd.ProcessState
	status, _ := state.Sys().(syscall.WaitStatus)
	switch words := p.firstErrorLine(); {
	case words != "" && state.ExitCode() == exitFailed:
		return storageError{errors.New(words)}
	case words != "":
		return errors.New(words)
	case status.Signaled() && status.Signal() == syscall.SIGKILL:
		return errKilled
	}
	return fmt.Errorf("it has stopped (%s)", state)
}

func (p *process) firstErrorLine() string {
	first, _, _ := strings.Cut(p.stderr.String(), "\n")
	return first
}

func explainHub(config link.Config, err error) error {
	failure := problem.New(config.Via.Hub, err, hubHint(config, err, runtime.GOOS))
	failure.Code = CodeHub
	return failure
}

func hubHint(config link.Config, err error, system string) string {
	const retries = " The link tries again by itself."
	program := grant.Quote(config.Via.Hub)
	switch {
	case HubCannotWrite(err):
		return "Check that this disk has room and can be written." + retries
	case disk.IsAbsent(err):
		return fmt.Sprintf("Put %s back, or install it beside relay and run `relay link %s` again.", link.HubName, config.Name)
	case errors.Is(err, errKilled) && system == "darwin":
		return "macOS does that to a download that it has not checked. If you trust the file, run `xattr -d com.apple.quarantine " + program + "`." + retries
	case errors.Is(err, errKilled):
		return "Check the free memory, and whether a security policy forbids the program: the system's log says which." + retries
	case errors.Is(err, fs.ErrPermission):
		return "Run `chmod +x " + program + "`, and check that its file system is not mounted noexec." + retries
	}
	return "Run `" + program + " --version`. If that fails, install " + link.HubName + " for this machine again." + retries
}
