// Command relay sets coding agents up to receive messages, and sends and shows those messages.
// Each subcommand has a file of its name, and app.go turns their errors into exit codes.
//
// Setup installs a copy of the same program as agent-relay-probe, which sessions and hooks run.
// A command line whose first argument is "relay" goes to the probe package, and not to cobra.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"agentrelay.invalid/relay/cmd/relay/internal/muteterm"
	"agentrelay.invalid/relay/core/probe"
	"agentrelay.invalid/relay/core/sys/host"
)

func main() {
	muteterm.Restore()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	executable, err := os.Executable()
	if err != nil {
		fmt.Fprintln(os.Stderr, "relay:", err)
		return exitFailed
	}
	workDir, _ := os.Getwd() // a deleted working folder matters only to relative paths
	host := host.Host{
		Env: os.Environ(), OS: runtime.GOOS, UID: os.Geteuid(), WorkDir: workDir, Executable: executable,
		ManagedDir: os.Getenv("AGENT_RELAY_MANAGED_SETTINGS_DIR"),
	}
	// The probe's arguments are a security boundary, so no general flag parser sees them.
	if len(args) > 0 && args[0] == "relay" {
		return probe.Main(host, args[1:], os.Stdin, os.Stdout, os.Stderr)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{host: host, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return a.execute(ctx, args)
}
