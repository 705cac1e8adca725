// Package daemon starts and stops the relay's process, and keeps it to one per folder. It also reads
// the store while no relay runs, so that setup needs to know nothing of the store's format.
//
// Read daemon.go first for starting and stopping, and lock.go for the relay's own side. offline.go
// is what setup and status may ask about the store.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	defaultTimeout = 10 * time.Second // for a relay to come up or go
	pollInterval   = time.Millisecond
)

// Log returns the path of the file in which the relay logs its failures.
func Log(folder host.Folder) string { return filepath.Join(folder.Run(), "relay.log") }

// Choices returns what was set up, or the reason why this user may not run the built-in relay.
func Choices(folder host.Folder) (record.Choices, error) {
	// Root could start another user's relay, which would leave files that its owner cannot open.
	if info, err := os.Stat(string(folder)); err == nil && belongsToAnotherUser(info, os.Geteuid()) {
		return record.Choices{}, problem.New(string(folder), errors.New("this folder is another user's"), "Run the command as that user, without sudo.")
	}
	stored, err := Record(folder)
	return stored.Choices, err
}

// Record returns the whole record, or the reason why the built-in relay may not run.
func Record(folder host.Folder) (record.Record, error) {
	stored, err := record.Load(folder)
	switch {
	case disk.IsAbsent(err):
		err = problem.New(string(folder), errors.New("relay is not set up"), "Run `relay init` first.")
	case err != nil:
	case stored.Unfinished == record.Uninstall:
		err = problem.New(string(folder), errors.New("an uninstall has begun"),
			"Finish it with `relay uninstall`, or set up again with `relay init`.")
	case stored.Choices.ExternalProbe:
		err = problem.New(stored.Choices.Probe, errors.New("setup uses this external probe, so the built-in relay is off"),
			"Send and read messages with that Agent Relay's own app or command.")
	}
	return stored, err
}

// Start returns once something answers on the recorded socket, starting the relay if need be.
func Start(ctx context.Context, h host.Host, folder host.Folder) error {
	choices, err := Choices(folder)
	if err != nil || isListening(choices.Socket) {
		return err
	}
	var stderr strings.Builder
	relay := exec.Command(choices.Probe, "relay", "serve")
	// The relay outlives the command that starts it, so it must not inherit that command's
	// environment, which may hold secrets, nor its working folder or its terminal.
	relay.Env = []string{
		"HOME=" + h.Home(), "USER=" + h.UserName(),
		"AGENT_RELAY_HOME=" + string(folder), "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + h.ManagedDir,
	}
	relay.Dir = "/"
	relay.Stderr = &stderr
	relay.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := relay.Start(); err != nil {
		return problem.New(choices.Probe, err, "Run `relay init` to put the probe back.")
	}
	exited := make(chan error, 1)
	go func() { exited <- relay.Wait() }()

	for timeout := time.After(defaultTimeout); !isListening(choices.Socket); {
		select {
		case err := <-exited: // cleanly, when another start won the race
			if err != nil {
				cause, hint, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
				return problem.New("", fmt.Errorf("the relay did not start (%w): %s", err, cause), hint)
			}
		case <-ctx.Done():
			return explainTimeout(folder, ctx.Err())
		case <-timeout:
			return explainTimeout(folder, api.Explain(choices.Socket, api.ErrSilent))
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// explainTimeout replaces a timeout with its cause, if the relay is migrating its store.
func explainTimeout(folder host.Folder, err error) error {
	if errors.Is(err, context.Canceled) || !Upgrading(folder) {
		return err
	}
	return problem.Coded("relay_upgrading", "the relay is upgrading its message store", "It does so only once. Try again in a minute.")
}

// Stop ends the folder's relay, then removes its lock file, its log, and each of the given sockets
// on which nothing listens.
func Stop(folder host.Folder, sockets []string) error {
	if relay, running := Find(folder); running {
		if err := relay.terminate(folder); err != nil {
			return err
		}
	}
	// A relay whose lock file has been deleted still has the store open, until it exits by itself.
	waitFor(func() bool { return !store.InUse(folder) || Running(folder) })
	var failures []error
	for _, socket := range sockets {
		failures = append(failures, removeDead(socket))
	}
	// A polling plugin may have started the next relay already, unless the record forbids it.
	if !Running(folder) {
		failures = append(failures, remove(Log(folder)), remove(LockPath(folder)))
	}
	return cmp.Or(failures...)
}

func remove(path string) error {
	if err := os.Remove(path); err != nil && !disk.IsAbsent(err) {
		return problem.New(path, err, "Remove it by hand.")
	}
	return nil
}
