// Package daemon starts and stops the relay's process, and keeps it to one per folder.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	patience     = 10 * time.Second // for a relay to come up or go
	pollInterval = time.Millisecond
)

// Log is where the relay notes its failures.
func Log(folder host.Folder) string { return filepath.Join(folder.Run(), "relay.log") }

// Choices returns what was set up, or the reason why the built-in relay may not run.
func Choices(folder host.Folder) (record.Choices, error) {
	settings, err := Record(folder)
	return settings.Choices, err
}

// Record is Choices with the rest of the record.
func Record(folder host.Folder) (record.Record, error) {
	settings, err := record.Load(folder)
	switch {
	case disk.IsAbsent(err):
		err = problem.New(string(folder), errors.New("relay is not set up"), "Run `relay init` first.")
	case err != nil:
	case settings.Unfinished == record.Uninstall:
		err = problem.New(string(folder), errors.New("an uninstall has begun"),
			"Finish it with `relay uninstall`, or set up again with `relay init`.")
	case settings.Choices.ExternalProbe:
		err = problem.New(settings.Choices.Probe, errors.New("setup uses this external probe, so the built-in relay is off"),
			"Send and read messages with that Agent Relay's own app or command.")
	}
	return settings, err
}

// Start returns once something answers on the recorded socket, starting the relay if need be.
func Start(ctx context.Context, h host.Host, folder host.Folder) error {
	choices, err := Choices(folder)
	if err != nil || answers(choices.Socket) {
		return err
	}
	var complaint strings.Builder
	relay := exec.Command(choices.Probe, "relay", "serve")
	// It outlives its starter, so it keeps neither their secrets, their folder nor their terminal.
	relay.Env = []string{"HOME=" + h.Home(), "AGENT_RELAY_HOME=" + string(folder), "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + h.ManagedDir}
	relay.Dir, relay.Stderr, relay.SysProcAttr = "/", &complaint, &syscall.SysProcAttr{Setsid: true}
	if err := relay.Start(); err != nil {
		return problem.New(choices.Probe, err, "Run `relay init` to put the probe back.")
	}
	exited := make(chan error, 1)
	go func() { exited <- relay.Wait() }()

	for timeout := time.After(patience); !answers(choices.Socket); {
		select {
		case err := <-exited: // cleanly, when another start won the race
			if err != nil {
				cause, hint, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
				return problem.New("", fmt.Errorf("the relay did not start (%w): %s", err, cause), hint)
			}
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout:
			return problem.New(choices.Socket, errors.New("the relay did not come up"), "See "+Log(folder)+".")
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Running reports whether the folder's relay runs. It writes nothing.
func Running(folder host.Folder) bool {
	_, running := holder(folder)
	return running
}

// Stop ends the folder's relay, then removes its lock, its log and those of the sockets on
// which nothing listens.
func Stop(folder host.Folder, sockets []string) error {
	if relay, running := holder(folder); running {
		if err := relay.end(folder); err != nil {
			return err
		}
	}
	var failures []error
	for _, socket := range sockets {
		failures = append(failures, removeDead(socket))
	}
	// An open OpenCode may have started the next relay already, unless the record forbids it.
	if !Running(folder) {
		failures = append(failures, remove(Log(folder)), remove(lockPath(folder)))
	}
	return errors.Join(failures...)
}

// Stored returns the number of messages, and the paths of the store and its attachments in an
// order in which they can be removed. A store that cannot be opened is not known to be ours,
// and has no paths. It starts and writes nothing.
func Stored(folder host.Folder) (messages int, paths []string, err error) {
	paths, listErr := store.Paths(folder)
	if relay, running := holder(folder); running && relay.socket != "" {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		stats, err := wire.Call[wire.Stats](ctx, wire.Client{Socket: relay.socket}, http.MethodGet, "/stats", nil)
		return stats.Messages, paths, errors.Join(listErr, err)
	}
	if messages, err = store.Count(folder); err != nil {
		return 0, nil, err
	}
	return messages, paths, listErr
}

func remove(path string) error {
	if err := os.Remove(path); err != nil && !disk.IsAbsent(err) {
		return problem.New(path, err, "Remove it by hand.")
	}
	return nil
}
