//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

// readFYIs is a model that runs each read command which it finds anywhere in its request.
func readFYIs(c model.Conversation) model.Answer {
	for _, read := range hints(c.System+"\n"+strings.Join(c.Texts, "\n"), "read & reply") {
		if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == read }) {
			return model.Run(read)
		}
	}
	return model.Say("Noted.")
}

// fyiReader is readFYIs with a record of its requests.
type fyiReader struct {
	latest atomic.Pointer[model.Conversation]
}

func (r *fyiReader) script(c model.Conversation) model.Answer {
	r.latest.Store(&c)
	return readFYIs(c)
}

func (r *fyiReader) hasRead() bool { c := r.latest.Load(); return c != nil && len(c.Results) > 0 }

func TestTenCommitsWakeNobodyAndComeWithTheNextTurn(t *testing.T) {
	const commits = 10
	var oldest, newest, codex, others fyiReader
	o := newOffice(t)
	git := func(args ...string) {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-c", "user.name=Ann", "-c", "user.email=ann@example.invalid"}, args...)...)
		cmd.Dir, cmd.Env = o.project, o.env()
		if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
			t.Fatalf("git %q: %v\n%s", args, err, output)
		}
	}
	git("init", "--quiet", "--initial-branch", "main")
	home := o.newCodexHome(codex.script)
	config := testkit.Read(t, filepath.Join(home.folder, "config.toml"))
	o.write(".codex/config.toml", fmt.Sprintf("%s\n[projects.%q]\ntrust_level = \"trusted\"\n", config, o.project)) // Codex asks about a repository
	o.mustRelay("init", "--yes", "--tools", "claude,codex,pi")
	hook := "#!/bin/sh\n" + grant.Quote(o.command().Path) + ` send @repo "$(git log -1 --format=%s)" --as ci --fyi --quiet -n` + "\n"
	must(t, os.Chmod(o.write("../api/.git/hooks/post-commit", hook), 0o700))

	claudes := map[*fyiReader]*interactiveClaude{
		&oldest: o.launchClaude(o.claude(claudeProgram(t, oldestClaude), oldest.script), ".claude"),
		&newest: o.launchClaude(o.claude(claudeProgram(t, newestClaude), newest.script), ".claude"),
	}
	home.startDaemon()
	codexWindow := home.openWindow()
	o.startPi(others.script)
	o.startPi(others.script)
	count := func(unread int) (sessions int) {
		var list struct{ Agents []api.Agent }
		must(t, json.Unmarshal([]byte(o.mustRelay("agents", "--json")), &list))
		for _, agent := range list.Agents {
			if agent.Status == api.StatusIdle && agent.Unread == unread && agent.Kind != api.Person {
				sessions++
			}
		}
		return sessions
	}
	defer func() {
		if t.Failed() {
			t.Log(o.relay("agents"))
		}
	}()
	o.until("five idle sessions", func() bool { return count(0) == 5 })

	for i := range commits {
		git("commit", "--quiet", "--allow-empty", "--message", fmt.Sprint("Change ", i))
	}
	o.until("each to have them all", func() bool { return count(commits) == 5 })
	o.until("Codex to hold the pointer", func() bool { return home.hasSaved("via Agent Relay") })
	for _, reader := range []*fyiReader{&oldest, &newest, &codex, &others} {
		if c := reader.latest.Load(); c != nil {
			t.Fatalf("a model was asked: %q", c.Texts)
		}
	}

	for reader, claude := range claudes {
		claude.enter("What is new?", reader.hasRead)
	}
	codexWindow.submit("What is new?", "Noted.")
	o.until("three sessions to have read them", func() bool { return codex.hasRead() && count(0) == 3 })
	for _, reader := range []*fyiReader{&oldest, &newest, &codex} {
		results := reader.latest.Load().Results
		if len(results) != 1 || strings.Count(results[0].Output, "\nChange ") != commits {
			t.Errorf("one command did not read them all: %+v", results)
		}
	}
	if log := o.mustRelay("log", "--json"); others.latest.Load() != nil || strings.Contains(log, "Noted.") {
		t.Errorf("an idle session was woken, or words for the person were sent: %s", log)
	}
}

// hasSaved reports whether any thread's rollout holds a text.
func (h *codexHome) hasSaved(text string) bool {
	rollouts, _ := filepath.Glob(filepath.Join(h.folder, "sessions", "*", "*", "*", "*.jsonl"))
	return slices.ContainsFunc(rollouts, func(path string) bool {
		data, _ := os.ReadFile(path) // the caller asks again
		return strings.Contains(string(data), text)
	})
}

// requireFYIWithPrompt sends an idle session an FYI, which its model must read in the turn that the person then
// begins. heard returns what the model has been sent lately.
func (w *toolWindow) requireFYIWithPrompt(session string, heard func() string) {
	o := w.office
	o.t.Helper()
	const notice, prompt = "The build is green", "Anythingnew?"
	o.awaitStatus(session, "idle")
	if receipt := o.mustRelay("send", session, notice, "--fyi", "--as", "ci", "--json"); !strings.Contains(receipt, string(api.HandOverNextTurn)) {
		o.t.Errorf("the receipt is %s", receipt)
	}
	w.enter(prompt)
	o.until("the FYI to be read", func() bool { return strings.Contains(heard(), notice) })
	if before, _, found := strings.Cut(heard(), notice); !found || !strings.Contains(before, prompt) {
		o.t.Errorf("it was read before the prompt:\n%s", heard())
	}
	o.awaitStatus(session, "idle")
	if inbox := o.mustRelay("inbox", "--as", "ci", "--json"); strings.Contains(inbox, session) {
		o.t.Errorf("words for the person were sent: %s", inbox)
	}
}
