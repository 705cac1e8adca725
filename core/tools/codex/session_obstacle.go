package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// leastVersion is the first Codex whose windows use the daemon, and can be told apart there.
const leastVersion = "0.157.0"

const maxManifest = 1 << 16

var (
	unanswered = tool.Obstacle{
		Cause: "Codex's daemon does not answer for it as this relay expects",
		Hint:  "Run `codex app-server daemon restart`. If that does not help, update Codex and relay.",
	}
	noWindow = tool.Obstacle{
		Cause: "Codex does not say which window shows it, if any does",
		Hint:  "Open it at a terminal with `codex resume`. If it is at one, update Codex to " + leastVersion + " or later.",
	}
	noDaemon = tool.Obstacle{
		Cause: "it was started without Codex's daemon",
		Hint:  "Quit it and run `codex resume`, without --no-daemon, -c or -p.",
	}
)

// undecided is the obstacle of a window that may be showing any of several threads. The relay never guesses.
func undecided(choices []thread) tool.Obstacle {
	var labels []string
	for _, t := range choices {
		labels = append(labels, t.label())
	}
	return tool.Obstacle{
		Temporary: true,
		Cause:     fmt.Sprintf("its window may be showing %.400s, and the tool does not say which", strings.Join(labels, " or ")),
		Hint:      "Once the others are idle, type a prompt in the one that you mean. Without a fork, it is enough to wait a minute.",
	}
}

func (f *finder) unreachableSession(id string, process proc.Process, folder string, why tool.Obstacle) tool.Session {
	return tool.Session{ID: id, Token: id, Process: process, Login: f.folder, Folder: folder, Unreachable: why}
}

// withoutDaemon describes a thread that another process than the daemon runs.
func (f *finder) withoutDaemon(held lock) tool.Session {
	for _, last := range f.sessions {
		if last.ID == held.thread && last.Process == held.holder {
			return last
		}
	}
	launch := held.holder.Launch()
	session := f.unreachableSession(held.thread, held.holder, workingFolder(held.holder.PID), noDaemon)
	switch version := versionOf(launch.Program); {
	case slices.ContainsFunc(launch.Arguments, runsOnce):
		session.Hidden = true
	case servesAnApp(launch.Arguments):
		session.Hidden = true
		session.Note = fmt.Sprintf("%s runs a Codex of its own, whose conversations cannot be messaged.", appAbove(held.holder))
	case tool.IsOlder(version, leastVersion):
		session.Unreachable = tool.Outdated("Codex", version, leastVersion)
	default:
		session.Window = held.holder
	}
	return session
}

// runsOnce reports whether an argument is one of the subcommands that have no person at them.
func runsOnce(argument string) bool {
	return argument == "exec" || argument == "e" || argument == "review"
}

// servesAnApp tells the server of a desktop app or an editor from a daemon that has lost its socket.
func servesAnApp(arguments []string) bool {
	return slices.Contains(arguments, "app-server") && !strings.Contains(strings.Join(arguments, " "), "unix://")
}

// appAbove names the program that started a server.
func appAbove(server proc.Process) string {
	for process := range proc.Lineage(server.PID) {
		if program := process.Launch().Program; process != server && program != "" {
			return fmt.Sprintf("The app %q (pid %d)", filepath.Base(program), process.PID)
		}
	}
	return "A desktop app or an editor"
}

// versionOf reads the manifest that Codex is installed with. It returns "" if there is none.
func versionOf(program string) string {
	var manifest struct{ Version string }
	resolved, _ := filepath.EvalSymlinks(program)
	data, _ := disk.ReadFile(filepath.Join(cmp.Or(resolved, program), "..", "..", "codex-package.json"), maxManifest)
	_ = json.Unmarshal(data, &manifest)
	return manifest.Version
}
