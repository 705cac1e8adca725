package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

const handFormatted = "{\n\t\"model\": \"opus\",\n\t\"env\": { \"TOKEN\": \"s3cret\" }\n}"

// machine is a throwaway home with one login, for tests that a script cannot express.
type machine struct {
	t              *testing.T
	home, settings string
	env            []string
}

func newMachine(t *testing.T) *machine {
	home := testkit.ShortTempDir(t)
	m := &machine{t: t, home: home, settings: filepath.Join(home, ".claude", "settings.json")}
	m.env = []string{"HOME=" + home, "USER=tester", "TERM=xterm-256color", "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + home + "/managed"}
	t.Cleanup(func() { _ = m.command("uninstall", "--yes").Run() }) // ends a relay, if the test started one
	m.write(m.settings, handFormatted)
	return m
}

func (m *machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(path, content string) {
	m.t.Helper()
	m.check(os.MkdirAll(filepath.Dir(path), 0o755))
	m.check(os.WriteFile(path, []byte(content), 0o644))
}

func (m *machine) read(path string) string {
	m.t.Helper()
	data, err := os.ReadFile(path)
	m.check(err)
	return string(data)
}

func (m *machine) tree() string { return tree(m.check, m.home) }

func (m *machine) wantTree(want string) {
	m.t.Helper()
	if got := m.tree(); got != want {
		m.t.Fatalf("the home folder was:\n%s\nand is:\n%s", want, got)
	}
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = m.env, m.home
	return cmd
}

// run requires an exit status, and returns the output.
func (m *machine) run(want int, cmd *exec.Cmd) string {
	m.t.Helper()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != want {
		m.t.Fatalf("%q: %v, want exit status %d\n%s", cmd.Args[1:], err, want, output)
	}
	return string(output)
}
