package main

import (
	"encoding/json"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// probeMentions is how often a whole setup names the probe: in five rules, the session hook, the FYI hook, and twice in the reply hook.
const probeMentions = 9

var kills = flag.Int("kills", 20, "how many runs TestKilledAtRandomMoments kills")

func TestKilledAtRandomMoments(t *testing.T) {
	m := newMachine(t)
	files := []string{m.settings}
	for _, login := range []string{".claude-a", ".claude-b"} {
		m.write(filepath.Join(m.home, login, ".claude.json"), "{}")
		files = append(files, filepath.Join(m.home, login, "settings.json"))
		m.write(files[len(files)-1], `{"model": "`+login+`"}`)
	}
	m.write(filepath.Join(m.home, ".config/opencode/opencode.json"), "{}")
	found := m.tree()

	setUp, uninstall := []string{"init", "--yes"}, []string{"uninstall", "--yes"}
	jobs := [][]string{setUp, {"init", "--yes", "--socket", m.home + "/moved/s"}, {"disable", "claude", "--yes"}, uninstall}
	random := rand.New(rand.NewPCG(1, 2))
	span := time.Duration(0) // of a whole setup, so that kills land all over a run on any machine
	for killed, halfway := 0, 0; killed < *kills; {
		job := random.IntN(len(jobs))
		if job > 0 || span == 0 {
			start := time.Now()
			m.run(0, m.command(setUp...))
			span = time.Since(start)
		}
		before, victim := m.tree(), m.command(jobs[job]...)
		m.check(victim.Start())
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = victim.Process.Kill()
		_ = victim.Wait()
		if !victim.ProcessState.Exited() {
			killed++
			if m.tree() != before {
				halfway++
			}
		}

		for _, file := range files {
			text := m.read(file)
			if entries := strings.Count(text, "agent-relay-probe"); !json.Valid([]byte(text)) || entries != 0 && entries != probeMentions {
				t.Fatalf("killing %q left %s as:\n%s", jobs[job], file, text)
			}
		}
		if random.IntN(2) == 0 {
			m.run(0, m.command(setUp...))
			m.run(0, m.command("status"))
		}
		m.run(0, m.command(uninstall...))
		m.wantTree(found)
		if killed == *kills {
			t.Logf("%d runs killed, %d of them after their first write", killed, halfway)
		}
	}
}

func TestRunsAtOnce(t *testing.T) {
	m := newMachine(t)
	found := m.tree()
	together := func(jobs ...string) {
		var running []*exec.Cmd
		for _, job := range jobs {
			cmd := m.command(job, "--yes")
			cmd.Stderr = os.Stderr
			m.check(cmd.Start())
			running = append(running, cmd)
		}
		for _, cmd := range running {
			m.check(cmd.Wait())
		}
	}
	together("init", "init", "init", "init")
	if text := m.read(m.settings); strings.Count(text, "agent-relay-probe") != probeMentions {
		t.Fatalf("got:\n%s", text)
	}
	for range 5 {
		together("uninstall", "init", "uninstall", "init")
	}
	together("uninstall", "uninstall", "uninstall")
	m.wantTree(found)
}

const nobody = 65534

// giveAway makes the home an ordinary user's, if the test runs as root, and returns how to run as its owner.
func (m *machine) giveAway() func(args ...string) *exec.Cmd {
	if os.Geteuid() != 0 {
		return m.command
	}
	m.check(filepath.WalkDir(m.home, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }))
	return func(args ...string) *exec.Cmd {
		cmd := m.command(args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		return cmd
	}
}

func TestAsAnOrdinaryUser(t *testing.T) {
	m := newMachine(t)
	asUser := m.giveAway()
	for path, mode := range map[string]fs.FileMode{m.settings: 0o444, filepath.Dir(m.settings): 0o555, m.home: 0o555} {
		m.check(os.Chmod(path, mode))
		found := m.tree()
		if output := m.run(exitFailed, asUser("init", "--yes")); !strings.Contains(output, "read-only") {
			t.Errorf("with %s read-only:\n%s", path, output)
		}
		m.wantTree(found)
		m.check(os.Chmod(path, mode|0o200))
	}

	m.check(os.Chown(m.settings, -1, os.Getegid())) // under root, a group that the user is not in
	found := m.tree()
	m.run(0, asUser("init", "--yes"))
	m.check(os.Chmod(filepath.Dir(m.settings), 0o555))
	m.run(exitFailed, asUser("uninstall", "--yes"))
	m.check(os.Chmod(filepath.Dir(m.settings), 0o755))
	m.run(0, asUser("uninstall", "--yes"))
	m.wantTree(found)
}

func TestRootInAnotherUsersHome(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	m := newMachine(t)
	m.giveAway()
	found, underSudo := m.tree(), m.command("init", "--yes")
	underSudo.Env = append(underSudo.Env, "SUDO_UID=65534")
	m.run(exitFailed, underSudo)
	m.wantTree(found)

	m.run(0, m.command("init", "--yes"))
	info, err := os.Stat(m.settings)
	m.check(err)
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != nobody || owner.Gid != nobody {
		t.Errorf("the file now belongs to %d:%d", owner.Uid, owner.Gid)
	}
}
