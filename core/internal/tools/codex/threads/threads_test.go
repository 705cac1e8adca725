package threads_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/codex/threads"
	"agentrelay.invalid/relay/core/internal/tools/codex/threads/threadstest"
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
	testkit.Write(t, threadstest.LockPath(folder, id), "")
	program, err := os.Executable()
	testkit.Must(t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	cmd.Env = []string{"HOLD_LOCK=" + threadstest.LockPath(folder, id)}
	_, err = cmd.StdinPipe()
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
		sessions := threads.Sessions(folder)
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
	daemon := threadstest.Start(t, folder)
	for i, thread := range []string{
		idle,
		`{"status":{"type":"active","activeFlags":[]}}`,
		`{"status":{"type":"active","activeFlags":["waitingOnApproval"]}}`,
		`{"status":{"type":"systemError"}}`,
		`{"status":{"type":"notLoaded"}}`,
		`{"ephemeral":true,"status":{"type":"idle"}}`,
		`{"parentThreadId":"0","status":{"type":"idle"}}`,
		"",
	} {
		daemon.Load(fmt.Sprint(i), thread)
	}
	sessions := await(t, folder, "0:idle 1:busy 2:waiting 3:idle 4:hidden 5:hidden 6:hidden 7:hidden")
	if first := sessions[0]; first.Token != "0" || first.Folder != "/src/api" || first.Process.PID != os.Getpid() {
		t.Errorf("the first session is %+v", first)
	}

	testkit.Must(t, sessions[1].Inbox.Deliver("a pointer"))
	if got := <-daemon.Turns; got != "1 a pointer" {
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
	daemon := threadstest.Start(t, folder)
	testkit.Write(t, threadstest.LockPath(folder, "killed"), "")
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
	unload := daemon.Load("3", idle)
	await(t, folder, "1:unreachable 3:idle")
	unload()
	await(t, folder, ":hidden 1:unreachable")
}

func TestADaemonThatHangsKeepsItsSessions(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := threadstest.Start(t, folder)
	daemon.Load("1", idle)
	await(t, folder, "1:idle")

	daemon.Stall.Lock()
	daemon.Describe("1", `{"status":{"type":"active"}}`)
	for range 100 { // only the first of these waits
		if sessions := threads.Sessions(folder); len(sessions) != 1 || sessions[0].Status != "idle" {
			t.Fatalf("the sessions are %+v", sessions)
		}
	}
	daemon.Stall.Unlock()
	await(t, folder, "1:busy")
}

func TestAThreadThatTheDaemonNeverDescribesIsOutOfReach(t *testing.T) {
	folder := testkit.ShortTempDir(t)
	daemon := threadstest.Start(t, folder)
	daemon.Load("1", "")
	await(t, folder, "1:hidden")
	anHourAgo := time.Now().Add(-time.Hour)
	testkit.Must(t, os.Chtimes(threadstest.LockPath(folder, "1"), anHourAgo, anHourAgo))
	await(t, folder, "1:unreachable")
	daemon.Describe("1", idle)
	await(t, folder, "1:idle")
}
