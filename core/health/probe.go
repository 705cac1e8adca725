package health

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// probeTimeout allows for macOS, which scans a program before its first run.
const probeTimeout = 10 * time.Second

// Probe checks that the system lets the probe run. The file must be known to be a copy of this
// program. It is started with no subcommand, so it only prints its usage and exits.
func Probe(h host.Host, path string) (found problem.Findings) {
	err := runProbe(path)
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.Exited() {
		return nil
	}
	hint := "Set AGENT_RELAY_INSTALL_DIR to a folder from which programs may run, then run `relay init --yes`."
	if h.OS == "darwin" {
		hint = fmt.Sprintf("If macOS has quarantined it, run `xattr -d com.apple.quarantine %s`. %s", grant.Quote(path), hint)
	}
	cause := fmt.Sprintf("The probe cannot be run (%v), so hooks fail and sessions cannot read or reply.", problem.New(path, err, "").Cause)
	found.Fault("probe-cannot-run", path, cause, hint)
	return found
}

func runProbe(probe string) error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	for {
		run := exec.CommandContext(ctx, probe, "relay")
		run.Env = []string{}
		run.Dir = "/"
		// ETXTBSY: a child that the probe's writer forked holds the file open for writing until the child calls exec.
		if err := run.Run(); !errors.Is(err, syscall.ETXTBSY) {
			return err
		}
		time.Sleep(retryInterval)
	}
}
