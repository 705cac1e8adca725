package health_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

const (
	// timeout is for what should happen at once, on a busy machine.
	timeout = time.Minute
	nobody  = 65534

	theirSettings = `{"model": "opus"}`
)

// program is the real binary. stuckRelay is a copy of this one, which any user may run.
var program, stuckRelay string

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "stuck-relay" {
		listenAndHang(host.Folder(os.Args[1]))
	}
	dir, err := os.MkdirTemp("/tmp", "relay-bin") // not TMPDIR, which another user may be unable to enter
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if program, err = testkit.Build(dir, "relay", testkit.Unsynced); err != nil {
		panic(err)
	}
	stuckRelay = filepath.Join(dir, "stuck-relay")
	if err := errors.Join(exec.Command("cp", os.Args[0], stuckRelay).Run(), os.Chmod(stuckRelay, 0o755), os.Chmod(dir, 0o755)); err != nil {
		panic(err)
	}
	m.Run()
}

// home is a scratch home folder in which setup has run. Its person is an ordinary user even when
// the test is root, whom no file's mode would stop.
type home struct {
	*testing.T
	dir      string
	folder   host.Folder
	settings string
	uid      int
	env      []string
}

func newHome(t *testing.T) *home {
	h := &home{T: t, dir: testkit.ShortTempDir(t), uid: os.Geteuid()}
	if h.uid == 0 {
		h.uid = nobody
	}
	h.folder = host.Folder(filepath.Join(h.dir, ".agent-relay-setup"))
	h.settings = filepath.Join(h.dir, ".claude", "settings.json")
	h.env = []string{
		"HOME=" + h.dir, "USER=tester", "PATH=" + filepath.Dir(program) + ":/usr/bin:/bin:/usr/sbin",
		"AGENT_RELAY_MANAGED_SETTINGS_DIR=" + filepath.Join(h.dir, "managed"),
	}
	h.write(h.settings, theirSettings)
	t.Cleanup(func() { _ = daemon.Stop(h.folder, nil) })
	h.must("relay init --yes")
	return h
}

func (h *home) socket() string { return h.folder.Socket(h.uid) }
func (h *home) probe() string  { return host.ProbeIn(string(h.folder)) }

// write makes a file as the person would.
func (h *home) write(path, content string) {
	h.Helper()
	testkit.Write(h, path, content)
	for ; strings.HasPrefix(path, h.dir); path = filepath.Dir(path) {
		testkit.Must(h, os.Lchown(path, h.uid, -1))
	}
}

// command is a shell command of the person's.
func (h *home) command(script string) *exec.Cmd {
	cmd := h.asTester(script)
	if h.uid != os.Geteuid() {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// asTester runs with the person's environment as whoever runs the test. For root, that is sudo -E.
func (h *home) asTester(script string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Env = h.env
	cmd.Dir = h.dir
	return cmd
}

func (h *home) must(script string) string {
	h.Helper()
	return h.exits(0, h.command(script))
}

func (h *home) exits(want int, cmd *exec.Cmd) string {
	h.Helper()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != want {
		h.Fatalf("%s: %v, want exit status %d\n%s", cmd.Args[len(cmd.Args)-1], err, want, output)
	}
	return string(output)
}

func (h *home) contains(got string, wants ...string) {
	h.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			h.Fatalf("missing %q in:\n%s", want, got)
		}
	}
}

func (h *home) eventually(what string, done func() bool) {
	h.Helper()
	testkit.Eventually(h, timeout, what, done)
}

// startRelay returns the process of a relay that has answered.
func (h *home) startRelay() proc.Process {
	h.Helper()
	h.must("relay agents")
	relay, _ := daemon.Find(h.folder)
	process, running := proc.Find(relay.PID)
	if !running {
		h.Fatal("no relay runs")
	}
	h.Cleanup(func() { h.kill(process) }) // a mishap may hide it from daemon.Stop
	return process
}

func (h *home) kill(process proc.Process) {
	if process.Alive() {
		_ = syscall.Kill(process.PID, syscall.SIGKILL)
	}
	h.eventually("the process to end", func() bool { return !process.Alive() })
}

func (h *home) freeze(process proc.Process) {
	if process.Alive() {
		_ = syscall.Kill(process.PID, syscall.SIGSTOP)
	}
	h.eventually("the process to stop", func() bool { return process.Stopped() || !process.Alive() })
}

// failure is an error as --json prints it.
type failure struct{ Path, Message, Hint string }

// faults runs `relay status`, and returns everything that it gives as a reason to exit 1.
func (h *home) faults() (faults []problem.Finding) {
	h.Helper()
	cmd := h.command("relay status --json")
	output, _ := cmd.Output() // its exit status is checked below
	var status struct {
		SetUp   bool
		Error   *failure
		Reports []struct {
			Path     string
			Error    *failure
			Findings []problem.Finding
		}
	}
	if err := json.Unmarshal(output, &status); err != nil {
		h.Fatalf("status ended with %v, and printed:\n%s", cmd.ProcessState, output)
	}
	if status.Error == nil && !status.SetUp {
		status.Error = &failure{Message: "relay is not set up", Hint: "Run `relay init --yes`."}
	}
	failures := []*failure{status.Error}
	for _, report := range status.Reports {
		failures = append(failures, report.Error)
		for _, found := range report.Findings {
			if found.Level == problem.Fault {
				faults = append(faults, found)
			}
		}
	}
	for _, failed := range failures {
		if failed != nil {
			faults = append(faults, problem.Finding{Code: "error", Path: failed.Path, Cause: failed.Message, Hint: failed.Hint})
		}
	}
	if cmd.ProcessState.ExitCode() != min(len(faults), 1) {
		h.Fatalf("status ended with %v, and printed:\n%s", cmd.ProcessState, output)
	}
	return faults
}

// wantFaults requires exactly these codes.
func (h *home) wantFaults(codes ...string) {
	h.Helper()
	var got []string
	faults := h.faults()
	for _, fault := range faults {
		got = append(got, fault.Code)
	}
	if fmt.Sprint(got) != fmt.Sprint(codes) {
		h.Fatalf("status found %+v, want %q", faults, codes)
	}
}

// names lists everything in the home folder, with its owner.
func (h *home) names() (names []string) {
	testkit.Must(h, filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			names = append(names, fmt.Sprint(strings.TrimPrefix(path, h.dir), " ", info.Sys().(*syscall.Stat_t).Uid))
		}
		return err
	}))
	return names
}
