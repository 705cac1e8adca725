package codex_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/tool"
)

const idle = `{"cwd":"/src/api","status":{"type":"idle"}}`

// TestMain also serves as a Codex that runs a thread by itself, until its input closes.
func TestMain(m *testing.M) {
	if path := os.Getenv("HOLD_LOCK"); path != "" {
		lock := flock.New(path)
		if lock.Lock() == nil {
			_, _ = os.Stdin.Read(make([]byte, 1))
		}
		_ = lock.Close()
		return
	}
	m.Run()
}

func runWithoutDaemon(t *testing.T, folder, id string, args ...string) (kill func()) {
	program, err := os.Executable()
	testkit.Must(t, err)
	return runProgram(t, program, folder, id, args...)
}

func runProgram(t *testing.T, program, folder, id string, args ...string) (kill func()) {
	testkit.Write(t, lockPath(folder, id), "")
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	cmd.Env = []string{"HOLD_LOCK=" + lockPath(folder, id)}
	_, err := cmd.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(kill)
	return kill
}

// await returns the sessions once they can be summed up as wanted.
func await(t *testing.T, folder, want string) []tool.Session {
	t.Helper()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		sessions := codex.FindSessions(folder)
		var got []string
		for _, session := range sessions {
			switch {
			case session.Hidden:
				got = append(got, session.ID+":hidden")
			case session.Unreachable.Cause != "":
				got = append(got, session.ID+":unreachable")
			default:
				got = append(got, session.ID+":"+string(session.Status))
			}
		}
		if strings.Join(got, " ") == want {
			return sessions
		}
		if time.Since(start) > 30*time.Second {
			t.Fatalf("the sessions are %q, want %q", got, want)
		}
	}
}

func TestOnlyAPersonsThreadsAreSessions(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := startDaemon(t, folder)
	for i, thread := range []string{
		idle,
		`{"status":{"type":"active","activeFlags":[]}}`,
		`{"status":{"type":"active","activeFlags":["waitingOnApproval"]}}`,
		`{"status":{"type":"systemError"}}`,
		`{"ephemeral":true,"status":{"type":"idle"}}`,
		`{"parentThreadId":"0","status":{"type":"idle"}}`,
		`{"threadSource":"tui_side_chat","status":{"type":"idle"}}`,
	} {
		daemon.Load(daemon.OpenWindow(), fmt.Sprint(i), thread)
	}
	sessions := await(t, folder, ":hidden 0:idle 1:busy 2:waiting 3:idle")[1:]
	if first := sessions[0]; first.Token != "0" || first.Folder != "/src/api" || first.Process.PID != os.Getpid() {
		t.Errorf("the first session is %+v", first)
	}

	testkit.Must(t, sessions[1].Inbox.Deliver("a pointer"))
	if got := <-daemon.Turns("1"); got != "a pointer" {
		t.Errorf("the turn is %q", got)
	}
	daemon.Describe("0", "")
	if sessions[0].Inbox.Deliver("a pointer") == nil {
		t.Error("a delivery that the daemon refused gave no error")
	}
	heard := daemon.Heard()
	if slices.Contains(heard, "") {
		t.Errorf("a request for the person was answered: %q", heard)
	}
	if slices.Contains(heard[1:], "initialize") {
		t.Errorf("the connection was not kept: %q", heard)
	}
}

func TestTheDaemonHearsNothingUntilItRunsAThread(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := startDaemon(t, folder)
	testkit.Write(t, lockPath(folder, "killed"), "")
	await(t, folder, "")
	runWithoutDaemon(t, folder, "1", "--", "--no-daemon")
	kill := runWithoutDaemon(t, folder, "2", "exec", "a task")
	sessions := await(t, folder, ":hidden 1:unreachable 2:hidden")
	if heard := daemon.Heard(); len(heard) > 0 {
		t.Errorf("the daemon heard %q", heard)
	}
	if sessions[1].Folder != folder {
		t.Errorf("the session without the daemon is in %q", sessions[1].Folder)
	}

	kill()
	unload := daemon.Load(daemon.OpenWindow(), "3", idle)
	await(t, folder, ":hidden 1:unreachable 3:idle")
	unload()
	await(t, folder, ":hidden 1:unreachable")
}

func TestAThreadThatTheDaemonNeverDescribesIsOutOfReach(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := startDaemon(t, folder)
	daemon.Load(daemon.OpenWindow(), "1", "")
	await(t, folder, ":hidden")
	anHourAgo := time.Now().Add(-time.Hour)
	testkit.Must(t, os.Chtimes(lockPath(folder, "1"), anHourAgo, anHourAgo))
	await(t, folder, ":hidden 1:unreachable")
	daemon.Describe("1", idle)
	await(t, folder, ":hidden 1:idle")
	daemon.Describe("1", "")
	await(t, folder, ":hidden 1:idle")
}

func TestAPointerGoesOnlyToTheThreadOnScreen(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := startDaemon(t, folder)
	window := daemon.OpenWindow()
	daemon.Load(window, "1", idle)
	session := await(t, folder, ":hidden 1:idle")[1]
	refused := func(when string) {
		t.Helper()
		if session.Inbox.Deliver("a pointer") == nil {
			t.Errorf("a pointer was handed over %s", when)
		}
	}

	daemon.Load(window, "2", `{"status":{"type":"notLoaded"}}`)
	refused("while a new thread was starting")
	daemon.Describe("2", idle)
	testkit.Must(t, session.Inbox.Deliver("a pointer"))
	if left, shown := len(daemon.Turns("1")), len(daemon.Turns("2")); left != 0 || shown != 1 {
		t.Errorf("the thread that was left got %d turns, and the new one %d", left, shown)
	}

	daemon.Describe("1", `{"name":"Fix the build","status":{"type":"active"}}`)
	cause := await(t, folder, ":hidden 2:unreachable")[1].Unreachable.Cause
	if !strings.Contains(cause, `"a new one" or "Fix the build"`) {
		t.Errorf("the choices are not in %q", cause)
	}
	refused("while either thread could be on screen")
	daemon.Describe("1", idle)

	testkit.Must(t, syscall.Kill(window.PID, syscall.SIGSTOP))
	for !session.Window.Stopped() {
		time.Sleep(time.Millisecond)
	}
	await(t, folder, ":hidden 2:idle")
	refused("to a suspended window")
	window.Close()
	refused("to a closed window")
	await(t, folder, ":hidden")
}

func TestANewConnectionLeavesNoDoubtAboutAFork(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := startDaemon(t, folder)
	window := daemon.OpenWindow()
	daemon.Load(window, "1", idle)
	await(t, folder, ":hidden 1:idle")
	daemon.Load(window, "2", `{"forkedFromId":"1","status":{"type":"idle"}}`)
	await(t, folder, ":hidden 2:idle")

	codex.RenewConnection(folder)
	if !slices.Contains(daemon.Heard()[1:], "initialize") {
		t.Error("the connection was not replaced")
	}
	await(t, folder, ":hidden 2:idle")
}

func TestAThreadLeftBeforeAnyPromptIsNotTheLatest(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := startDaemon(t, folder)
	window := daemon.OpenWindow()
	later := time.Now().Add(time.Hour).Unix()
	for _, id := range []string{"1", "2"} {
		daemon.Load(window, id, fmt.Sprintf(`{"preview":"","recencyAt":%d,"updatedAt":%[1]d,"status":{"type":"idle"}}`, later))
	}
	await(t, folder, ":hidden 2:idle")
}

func TestAThreadOfNoWindowIsOutOfReach(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	startDaemon(t, folder).Load(fakeWindow{}, "1", idle)
	await(t, folder, ":hidden 1:unreachable")
}

func TestAnAppsOwnServerIsANoteThatNamesTheApp(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	runWithoutDaemon(t, folder, "1", "app-server", "--analytics-default-enabled")
	runWithoutDaemon(t, folder, "2", "app-server", "--listen", "unix://")
	if note := await(t, folder, "1:hidden 2:unreachable")[0].Note; !strings.Contains(note, filepath.Base(os.Args[0])) {
		t.Errorf("the note is %q", note)
	}
}

func TestAnOldCodexIsToBeUpdated(t *testing.T) {
	for version, want := range map[string]string{"0.155.1": "Update it to 0.", "0.177.3": "without --no-daemon", "1.0.0-alpha.1": "without --no-daemon"} {
		folder := testkit.ShortTempDir(t)
		program := filepath.Join(folder, "bin", "codex")
		testkit.Write(t, filepath.Join(folder, "codex-package.json"), `{"version":"`+version+`"}`)
		testkit.Write(t, program, testkit.Read(t, os.Args[0]))
		testkit.Must(t, os.Chmod(program, 0o700))
		runProgram(t, program, folder, "1")
		if fix := await(t, folder, "1:unreachable")[0].Unreachable.Hint; !strings.Contains(fix, want) {
			t.Errorf("%s: the fix is %q", version, fix)
		}
	}
}
