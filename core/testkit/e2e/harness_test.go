//go:build e2e

// Package e2e runs the built relay with the real Claude Code and OpenCode, against a scripted
// model. `make e2e` installs them and runs it.
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/verify/model"
)

// The versions that .ci/install-tools pins.
const (
	newestClaude    = "2.1.358"
	oldestClaude    = "2.1.314"
	openCodeVersion = "1.19.5"
)

const systemPath = "/usr/bin:/bin"

// relayProgram is the binary under test.
var relayProgram string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "relay-e2e-")
	if err == nil {
		defer os.RemoveAll(dir)
		relayProgram, err = testkit.Build(dir, "relay")
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func claudeProgram(t *testing.T, version string) string { return toolProgram(t, "claude", version) }

func openCodeProgram(t *testing.T) string { return toolProgram(t, "opencode", openCodeVersion) }

func toolProgram(t *testing.T, tool, version string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", "..", ".tools", tool+"-"+version, tool))
	if err != nil || !host.IsProgram(path) {
		t.Fatalf("%s %s is not installed: run .ci/install-tools", tool, version)
	}
	return path
}

// forEachClaude runs test with each pinned Claude Code.
func forEachClaude(t *testing.T, test func(t *testing.T, program string)) {
	for _, version := range []string{oldestClaude, newestClaude} {
		t.Run(version, func(t *testing.T) { test(t, claudeProgram(t, version)) })
	}
}

// machine is a throwaway user. Its paths are short, because sockets go in them.
type machine struct {
	t        *testing.T
	root     string
	home     string
	project  string // the working folder, outside the home; its base name is "api"
	temp     string
	managed  string   // where relay looks for managed settings
	extraEnv []string // for relay, after the defaults
}

// newMachine makes a machine whose home folder has the given name.
func newMachine(t *testing.T, homeName string) *machine {
	t.Helper()
	root, err := os.MkdirTemp("/tmp", "e2e")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root) // /tmp is a link on macOS
	must(t, err)
	folder := func(name string) string {
		must(t, os.Mkdir(filepath.Join(root, name), 0o700))
		return filepath.Join(root, name)
	}
	return &machine{t: t, root: root, home: folder(homeName), project: folder("api"), temp: folder("t"), managed: folder("managed")}
}

// env is the whole environment that relay gets.
func (m *machine) env() []string {
	return append([]string{
		"HOME=" + m.home,
		"USER=tester",
		"PATH=" + systemPath,
		"TMPDIR=" + m.temp,
		"XDG_RUNTIME_DIR=" + m.temp,
		"AGENT_RELAY_MANAGED_SETTINGS_DIR=" + m.managed,
	}, m.extraEnv...)
}

// write puts a file at a path under the home, with its folders, and returns the full path.
func (m *machine) write(name, content string) string {
	m.t.Helper()
	path := filepath.Join(m.home, name)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(m.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// command prepares relay to run on this machine.
func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(relayProgram, args...)
	cmd.Dir, cmd.Env = m.project, m.env()
	return cmd
}

type outcome struct {
	stdout, stderr string
	exit           int
}

func (o outcome) String() string { return fmt.Sprintf("exit %d\n%s%s", o.exit, o.stdout, o.stderr) }

// relay runs the binary to its end.
func (m *machine) relay(args ...string) outcome {
	m.t.Helper()
	return m.finish(m.command(args...))
}

func (m *machine) finish(cmd *exec.Cmd) outcome {
	m.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(m.t, err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// mustRelay runs the binary, requires exit status 0, and returns its standard output.
func (m *machine) mustRelay(args ...string) string {
	m.t.Helper()
	got := m.relay(args...)
	if got.exit != 0 {
		m.t.Fatalf("relay %q: %v", args, got)
	}
	return got.stdout
}

// claude describes Claude Code on this machine, answered by script until the test ends. Use
// its Run for a one-off session, or its Command for an interactive one.
func (m *machine) claude(program string, script model.Script) claude.Offline {
	m.t.Helper()
	return claude.Offline{
		Program: program, Home: m.home, WorkDir: m.project, TempDir: m.temp, Path: systemPath,
		ModelURL: startModel(m.t, script),
	}
}

// startModel serves script until the test ends, and returns its URL.
func startModel(t *testing.T, script model.Script) string {
	t.Helper()
	server, err := model.Start(script)
	must(t, err)
	t.Cleanup(server.Close)
	return server.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	testkit.Must(t, err)
}
