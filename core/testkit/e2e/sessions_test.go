//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/verify/model"
)

func claudeOffice(t *testing.T) (o *office, program string) {
	o = newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "claude")
	return o, claudeProgram(t, newestClaude)
}

// sendFails requires exit status 1, and each of wants on standard error.
func (o *office) sendFails(name string, wants ...string) {
	o.t.Helper()
	got := o.relay("send", name, "ping")
	for _, want := range wants {
		if got.exit != 1 || !strings.Contains(got.stderr, want) {
			o.t.Errorf("sending to %s: want %q, got %v", name, want, got)
		}
	}
}

// waitSays sends claude-api a message with --wait, and returns once that has printed the news.
func (o *office) waitSays(text, news string) {
	o.t.Helper()
	var output journal
	wait := o.command("send", "claude-api", text, "--wait", "--as", "alice")
	wait.Stderr = &output
	must(o.t, wait.Start())
	defer func() {
		_ = wait.Process.Kill()
		_ = wait.Wait()
		o.t.Logf("--wait said:\n%s", &output)
	}()
	o.until(news, func() bool { return strings.Contains(output.String(), news) })
}

func TestSessionsOfTwoLoginsInWorktreesOfTheSameName(t *testing.T) {
	o := newOffice(t)
	program := claudeProgram(t, newestClaude)
	work := filepath.Dir(o.write(".claude-work/settings.json", "{}\n"))
	personal := filepath.Dir(o.write(".claude/settings.json", "{}\n"))
	o.mustRelay("init", "--yes", "--tools", "claude", "--claude-dir", personal, "--claude-dir", work)
	worktree := filepath.Join(o.root, "fix", "api")
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "--allow-empty", "--message=first"},
		{"worktree", "add", "-b", "fix/login", worktree},
	} {
		git := exec.Command("git", args...)
		git.Dir = o.project
		git.Env = o.env()
		must(t, git.Run())
	}

	first := o.startClaude(program)
	o.exchange("claude-api", "ping", "pong")
	session := first.quit()

	inWorktree := o.claude(program, followInstructions)
	inWorktree.WorkDir = worktree
	second := o.launchClaude(inWorktree, ".claude-work", "--name", "Reviewer")
	o.sendFails("claude-api", "has ended")
	if got := o.agent("claude-api-2"); got.Folder != worktree || got.Branch != "fix/login" || got.Login != work || !slices.Equal(got.Aliases, []string{"reviewer"}) {
		t.Errorf("the second session is %+v", got)
	}
	o.exchange("claude-api-2", "ping", "pong")
	second.enter("/rename checker", func() bool { return slices.Equal(o.agent("claude-api-2").Aliases, []string{"checker"}) })
	if got := o.mustRelay("send", "checker", "ping", "--wait"); !strings.Contains(got, "pong") {
		t.Errorf("--wait printed %q", got)
	}

	o.mustRelay("send", "claude-api", "ping", "--later", "--as", "alice")
	o.startClaude(program, "--resume", session)
	if got := o.replyFrom("claude-api"); got != "pong" {
		t.Errorf("the resumed session answered %q", got)
	}
	if got := o.agent("claude-api"); got.Folder != o.project || got.Branch != "main" || got.Login != personal {
		t.Errorf("the resumed session is %+v", got)
	}
}

func TestSessionsInAnEditorOrTheDesktopAppJoin(t *testing.T) {
	for _, entrypoint := range []string{"claude-vscode", "claude-desktop"} {
		t.Run(entrypoint, func(t *testing.T) {
			o, program := claudeOffice(t)
			claudeWindow := o.claude(program, followInstructions)
			claudeWindow.ExtraEnv = []string{"CLAUDE_CODE_ENTRYPOINT=" + entrypoint}
			o.write(".claude.json", `{"customApiKeyResponses": {"approved": ["`+claude.OfflineAPIKey+`"]}}`)
			cmd := claudeWindow.Command(t.Context(), "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
			cmd.Stdout = &o.journal
			cmd.Stderr = &o.journal
			_, err := cmd.StdinPipe() // held open, as the editor does
			must(t, err)
			must(t, cmd.Start())
			t.Cleanup(func() { _ = cmd.Wait() })
			o.exchange("claude-api", "ping", "pong")
		})
	}
}

func TestSessionsWithNoInboxSaySo(t *testing.T) {
	o, program := claudeOffice(t)
	o.startClaude(program, "--bare")
	o.sendFails("claude-api", "cannot be reached", "--bare")
	if !o.agent("claude-api").NoInbox {
		t.Error("it is not listed as having no inbox")
	}
}

func TestSessionsThatOverlookAPointerAreReminded(t *testing.T) {
	o, program := claudeOffice(t)
	o.launchClaude(o.claude(program, func(c model.Conversation) model.Answer {
		if !strings.Contains(c.All(), "reminder 1") {
			return model.Say("Not now.")
		}
		return followInstructions(c)
	}), ".claude")
	o.exchange("claude-api", "ping", "pong")
}

func TestSessionsThatStallAreDescribedByWait(t *testing.T) {
	o, program := claudeOffice(t)
	o.launchClaude(o.claude(program, func(c model.Conversation) model.Answer {
		answer := followInstructions(c)
		if answer.Command() == "" && len(c.Results) > 0 && c.Results[len(c.Results)-1].Command != "" {
			return model.Call("CronList", jsonObject{}) // relay sends no closing text after a tool that it does not know
		}
		return answer
	}), ".claude")
	o.waitSays("nothing to answer", "ended its turn without replying, and will not be reminded again")
	o.waitSays("append && touch asks", "has read it, and is waiting at a permission prompt")
}

func TestSessionsWithABackgroundCommandAreIdle(t *testing.T) {
	o, program := claudeOffice(t)
	claude := o.startClaude(program)
	o.exchange("claude-api", "ping", "pong")
	started, release := filepath.Join(o.project, "started"), filepath.Join(o.project, "release")
	must(t, syscall.Mkfifo(release, 0o600))
	hold, err := os.OpenFile(release, os.O_RDWR, 0) // the command ends when this closes
	must(t, err)
	defer hold.Close()
	claude.press("!")
	claude.enter("touch started; cat release", func() bool {
		_, err := os.Stat(started)
		return err == nil
	})
	o.until("the offer of the background", func() bool { return strings.Contains(o.journal.String(), "ctrl+b") })
	o.pressUntil(claude.terminal, "\x02", "the command to go to the background", func() bool { return claude.state().Status == "shell" })
	if got := o.agent("claude-api").Status; got != "idle" {
		t.Errorf("it is %s", got)
	}
	o.exchange("claude-api", "ping", "pong")
}

// startClaudeThatMoves also ends the daemon of the background workers, which outlives the terminal.
func (o *office) startClaudeThatMoves(program string) *interactiveClaude {
	launch := o.claude(program, followInstructions)
	claude := o.launchClaude(launch, ".claude")
	o.t.Cleanup(func() {
		claude.stop()
		stop := exec.Command(program, "daemon", "stop", "--any")
		stop.Env = launch.Env()
		must(o.t, stop.Run())
	})
	return claude
}

func TestSessionsMovedToTheBackgroundKeepTheirNameAndSparesDoNotJoin(t *testing.T) {
	o, program := claudeOffice(t)
	claude := o.startClaudeThatMoves(program)
	o.exchange("claude-api", "ping", "pong")
	o.mustRelay("rename", "claude-api", "backend")
	o.until("Claude Code to be idle", func() bool { return claude.state().Status == "idle" })

	claude.press("\x1b[D") // the left arrow opens the view of agents
	o.until("a parked shell, its worker and a spare", func() bool {
		paths, _ := filepath.Glob(filepath.Join(filepath.Dir(claude.record), "*.json"))
		var records []byte
		for _, path := range paths {
			record, _ := os.ReadFile(path) // a worker may have gone
			records = append(records, record...)
		}
		return len(paths) >= 3 && bytes.Contains(records, []byte(`"parkedJobId"`)) && bytes.Contains(records, []byte(`"spare":true`))
	})
	o.exchange("backend", "ping", "pong")
	if listed := o.mustRelay("agents", "--json"); strings.Count(listed, `"kind": "claude"`) != 1 {
		t.Errorf("want one session:\n%s", listed)
	}
}

func TestSessionsKeepTheirNameAfterTheBackgroundCommand(t *testing.T) {
	o, program := claudeOffice(t)
	claude := o.startClaudeThatMoves(program)
	claude.enter("Hello.", func() bool { return strings.Contains(o.journal.String(), "Done.") })
	o.mustRelay("rename", "claude-api", "backend")
	o.until("Claude Code to be idle", func() bool { return claude.state().Status == "idle" })
	claude.press("/background")
	o.until("the move", func() bool {
		_, _ = claude.terminal.WriteString("\r") // the terminal closes once it has worked
		return strings.Contains(o.journal.String(), "backgrounded")
	})
	claude.stop()
	o.until("the worker to take over", func() bool { return o.agent("backend").Name != "" })
	o.exchange("backend", "ping", "pong")
}

func TestSessionsThatDeclinedAreNotReminded(t *testing.T) {
	t.Parallel()
	o, _ := claudeOffice(t)
	claude := o.startClaudeThatCanBypass(oldestClaude, followInstructions, "--dangerously-skip-permissions")
	o.exchange("claude-api", "ping", "pong")
	claude.nextMode("auto")
	o.waitSays("ping", "permission mode changed")
	o.pressUntil(claude.terminal, "\x1b", "the message to be declined", func() bool { return claude.state().Status == "idle" })
	const pastFirstReminder = 18 * time.Second
	time.Sleep(pastFirstReminder)
	if got := o.agent("claude-api"); got.Status != "idle" || got.Unread != 1 {
		t.Errorf("the session is %+v", got)
	}
}

func (c *interactiveClaude) press(key string) {
	_, err := c.terminal.WriteString(key)
	must(c.office.t, err)
}
