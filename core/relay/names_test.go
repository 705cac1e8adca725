package relay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// inWorkLogin connects a second login, and returns the change that starts a session in it.
func inWorkLogin(r *rig) func(*claudeWindow) {
	work := r.login + "-work"
	r.sessionFile(func(s *record.Record) {
		s.Parts = map[string]record.Part{"claude": record.PartOf(map[string]any{"logins": []string{r.login, work}})}
	})
	return func(c *claudeWindow) { c.login = work }
}

func calledByUser(name string) func(*claudeWindow) {
	return func(c *claudeWindow) {
		c.sessionFile["name"] = name
		c.sessionFile["nameSource"] = "user"
	}
}

func (p person) rename(from, to string) error {
	_, err := p.Rename(p.r.Context(), from, to)
	return err
}

func TestSessionsOfTheSameNameCanBeToldApart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	home := r.host.Home()
	testkit.Write(t, filepath.Join(home, "a/api/.git/HEAD"), "ref: refs/heads/main\n")
	testkit.Write(t, filepath.Join(home, "a/api/.git/worktrees/b/HEAD"), "ref: refs/heads/fix/login\n")
	testkit.Write(t, filepath.Join(home, "b/api/.git"), "gitdir: "+filepath.Join(home, "a/api/.git/worktrees/b")+"\n")
	r.claude("a/api")
	r.claude("b/api", inWorkLogin(r), withField("tmux", "work:@1.%3"), calledByUser("Reviewer"))
	agents := r.agents()
	for i := range agents {
		agents[i].Rights = "" // they tell no session from another
	}
	same(t, agents, []api.Agent{
		{Name: "claude-api", Address: "claude-api@direct", Kind: "claude", Status: "idle", Folder: home + "/a/api", Branch: "main", Login: r.login},
		{
			Name: "claude-api-2", Address: "claude-api-2@direct", Kind: "claude", Status: "idle",
			Folder: home + "/b/api", Branch: "fix/login", Login: r.login + "-work", Pane: "work:@1.%3", Aliases: []string{"reviewer"},
		},
	})
	r.contains(r.shell().must(r.Agents()), `"aliases":["reviewer"]`)
}

func TestANameStaysWithItsFolderAndLogin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, alice := r.claude("a/api"), r.person("alice")
	same(t, r.names(), "claude-api")
	first.kill()
	r.stop()

	otherFolder := r.claude("b/api")
	r.claude("a/api", inWorkLogin(r))
	same(t, r.names(), "claude-api-2 claude-api-3")
	r.refused(alice.try(client.Draft{To: "claude-api", Text: "drop the table"}), "@claude-api has ended")

	otherFolder.kill()
	r.claude("b/api")
	first.resume()
	same(t, r.names(), "claude-api claude-api-2 claude-api-3 alice")
	same(t, r.listed("claude-api").Folder, r.host.Home()+"/a/api")
	same(t, r.listed("claude-api-2").Folder, r.host.Home()+"/b/api")
}

func TestAResumedSessionGetsItsNameBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, second := r.claude("api"), r.claude("api")
	same(t, r.names(), "claude-api claude-api-2")
	first.kill()
	second.kill()
	second.resume()
	same(t, r.names(), "claude-api-2")

	// A newcomer that the relay meets at the same moment does not take the name.
	r.stop()
	newcomer := r.claude("api")
	first = first.resume()
	r.contains(first.must(r.Hook()), "This session is @claude-api ")
	r.contains(newcomer.must(r.Hook()), "This session is @claude-api-3 ")

	// A running process may be switched to the conversation.
	first.kill()
	newcomer.set("sessionId", first.sessionFile["sessionId"])
	r.contains(newcomer.must(r.Hook()), "This session is @claude-api ")
	same(t, r.names(), "claude-api claude-api-2")
}

func TestANameGivenInTheToolIsAnAddress(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, alice := r.claude("api", calledByUser("Fix the build")), r.person("alice")
	r.claude("web", withField("name", "web-d0"), withField("nameSource", "derived"))
	for _, name := range []string{"fix-the-build", "Fix the build", "claude-api"} {
		same(t, alice.dm(name, "hi").To, []string{"claude-api"})
	}
	same(t, alice.send(client.Draft{Channel: "c", Text: "@fix-the-build @claude-api"}).To, []string{"claude-api"})
	r.refused(alice.try(client.Draft{To: "web-d0", Text: "hi"}), "nobody is called")
	r.refused(r.person("fix-the-build").try(client.Draft{To: "alice", Text: "hi"}), "kept for sessions")

	api.set("name", "builder")
	same(t, alice.dm("builder", "hi").To, []string{"claude-api"})
	r.refused(alice.try(client.Draft{To: "fix-the-build", Text: "hi"}), "nobody is called")

	r.claude("docs", calledByUser("builder"))
	r.refused(alice.try(client.Draft{To: "builder", Text: "hi"}), "2 sessions are called", "claude-api in ", "claude-docs in ")
	api.kill()
	r.contains(strings.Join(alice.dm("builder", "hi").Notices, ""), "@builder is now a session in "+r.host.Home()+"/docs", "/api")
	same(t, alice.dm("builder", "again").Notices, nil)

	for _, taken := range []string{"alice", "claude-web"} {
		r.claude("thief", calledByUser(taken))
		same(t, alice.dm(taken, "hi").To, []string{taken})
	}
	same(t, r.listed("claude-thief").Aliases, nil)

	r.claude("site", calledByUser("claude-blog"))
	r.agents()
	r.claude("blog")
	same(t, alice.dm("claude-blog", "hi").To, []string{"claude-site"})
}

func TestRenamingASession(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, web, alice := r.claude("api"), r.claude("web"), r.person("alice")
	alice.inbox()
	api.must(r.Post("/send?to=claude-web", "question"))
	question := web.read()
	testkit.Must(t, alice.rename("claude-api", "@Backend"))
	same(t, r.listed("backend").Aliases, []string{"claude-api"})
	r.contains(web.must(r.reply(question, "answer")), `"to":["backend"]`)

	for name, want := range map[string]string{
		"alice": "name of a person", "backend": "name of a session", "claude-api": "name of a session", "all": "a group of sessions", "repo": "a group of sessions", "a b": "cannot be a name",
	} {
		r.refused(alice.rename("claude-web", name), want)
	}
	r.refused(alice.rename("alice", "bob"), "is a person")
	r.refused(alice.rename("nobody", "bob"), "nobody is called")
	r.shell().fails(r.Request("POST", "/rename?from=backend&to=x"), "not_a_session")

	api.kill()
	r.stop()
	r.refused(alice.try(client.Draft{To: "backend", Text: "hi"}), "@backend has ended")
	api.resume()
	same(t, r.names(), "backend claude-web alice")
	testkit.Must(t, alice.rename("backend", "claude-api"))
	same(t, r.listed("claude-api").Aliases, nil)
}

func TestOnlySessionsThatAPersonSitsAtJoin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	spare := r.claude("api", withField("spare", true))
	r.claude("api", withField("parkedJobId", "job-1"))
	r.claude("code", withField("entrypoint", "claude-vscode"))
	desktop := r.claude("desktop", withField("entrypoint", "claude-desktop"))
	same(t, r.names(), "claude-code claude-desktop")
	thirdParty := r.claude("third", withField("entrypoint", "claude-desktop-3p"))
	same(t, r.names(), "claude-code claude-desktop claude-third")
	thirdParty.kill()
	spare.fails(r.Post("/send?channel=c", "hi"), "not_a_session")

	spare.set("spare", false)
	desktop.set("parkedJobId", "job-2")
	same(t, r.names(), "claude-api claude-code")
}

func TestASessionWithNoInboxSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.startingClaude("bare", withField("messagingSocketPath", nil))
	r.startingClaude("swept", withField("startedAt", time.Now().Add(-time.Hour).UnixMilli()))
	for name, cause := range map[string]string{"claude-bare": "no inbox", "claude-swept": "is gone"} {
		same(t, r.listed(name).NoInbox, true)
		r.contains(r.listed(name).Notice, cause)
		r.refused(r.person("alice").try(client.Draft{To: name, Text: "hi"}), "cannot be reached", cause)
	}
}

func TestASessionInAnotherContainerIsNotCalledEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	elsewhere := withField("pidDomain", "linux:0123456789abcdef0123456789abcdef:pid:[1]")
	host := r.claude("api", elsewhere)
	host.kill() // to this relay, no process has its pid
	r.refused(r.person("alice").try(client.Draft{To: "claude-api", Text: "hi"}), "different containers", "relay init --yes", host.sessionFilePath())
	same(t, r.listed("claude-api").NoInbox, true)

	abandoned := r.startingClaude("old", elsewhere)
	longAgo := time.Now().AddDate(0, 0, -2)
	testkit.Must(t, os.Chtimes(abandoned.sessionFilePath(), longAgo, longAgo))
	same(t, r.names(), "claude-api alice")

	if runtime.GOOS == "linux" {
		machine, _ := os.ReadFile("/etc/machine-id") // a container may have none
		namespace, err := os.Readlink("/proc/self/ns/pid")
		testkit.Must(t, err)
		r.claude("web", withField("pidDomain", "linux:"+strings.TrimSpace(string(machine))+":"+namespace))
		same(t, r.person("alice").dm("claude-web", "hi").Notices, nil)
	}
}

func TestAMistypedNameGetsNoAdviceToCreateIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.claude("api")
	output, _ := r.claude("web").run(r.Post("/send?to=cluade-api", "hi"))
	r.contains(output, `"hint":"Choose from: claude-api, claude-web."`)
}

func TestPeopleWhoStayAwayLeaveTheList(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const day = 24 * time.Hour
	r.editStore(func(s *store.Store) {
		save := func(name string, away time.Duration, visitor bool) {
			seen := time.Now().Add(-away)
			testkit.Must(t, s.ChangeAgents([]store.Agent{{Identity: store.Identity{ID: name, Name: name}, Kind: api.Person, Joined: seen, Seen: seen, Visitor: visitor}}, nil))
		}
		save("alcie", time.Hour, true)
		save("recent", 6*day, false)
		save("away", 8*day, false)
		save("gone", 31*day, false)
		save("opencode-fan", 31*day, false)
		testkit.Must(t, s.ChangeAgents([]store.Agent{{Identity: store.Identity{ID: "earlier", Name: "earlier"}, Kind: api.Person, Joined: time.Now().Add(-90 * day), Seen: time.Now()}}, nil))
	})
	same(t, r.names(), "earlier recent")
	recent := r.person("recent")
	r.eventually("one to be forgotten", func() bool {
		return strings.Contains(recent.rename("gone", "x").Error(), "nobody is called")
	})
	r.contains(strings.Join(recent.dm("away", "still there?").Notices, ""), "@away was last here on")
	// The name was taken before it came to look like a session's.
	r.person("opencode-fan").dm("earlier", "hi")
	same(t, r.names(), "away earlier opencode-fan recent")
}

func TestASessionThatGoesToTheBackgroundStaysItself(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	shell, alice := r.claude("api", calledByUser("reviewer")), r.person("alice")
	testkit.Must(t, alice.rename("claude-api", "backend"))
	alice.dm("backend", "before the move")
	pointer := shell.next()

	worker := r.claude("api", withField("jobId", "job-1"), withField("name", "job-1"))
	r.agents() // may see the worker before the shell is marked
	shell.set("parkedJobId", "job-1")
	for range 2 {
		same(t, r.names(), "backend alice")
		same(t, r.listed("backend").Aliases, []string{"reviewer", "claude-api"})
	}
	r.contains(worker.must(r.hint(pointer, "read & reply")), "before the move")
}

func TestASessionThatLeavesNoShellBehindStaysItself(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	original, alice := r.claude("api"), r.person("alice")
	testkit.Must(t, alice.rename("claude-api", "backend"))
	alice.dm("backend", "before the move")
	pointer := original.next()

	original.kill()
	testkit.Write(t, filepath.Join(r.login, "jobs/job-1/state.json"), fmt.Sprintf(`{"movedFromSessionId": %q}`, original.sessionFile["sessionId"]))
	worker := r.claude("api", withField("jobId", "job-1"))
	same(t, r.names(), "backend alice")
	r.contains(worker.must(r.hint(pointer, "read & reply")), "before the move")

	// The conversation that it left can be resumed too, and is then another session.
	again := original.resume()
	same(t, r.names(), "backend claude-api-2 alice")
	again.kill()
	for range 2 {
		same(t, r.names(), "backend alice")
	}
}

func TestAResumedSessionTakesItsNameFromANewerOneThatNobodyHasMessaged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, alice := r.claude("api"), r.person("alice")
	r.agents()
	first.kill()
	newer := r.claude("api")
	r.contains(newer.must(r.Hook()), "This session is @claude-api ")
	first = first.resume()
	r.contains(first.must(r.Hook()), "This session is @claude-api ")
	r.contains(newer.must(r.Hook()), "This session is @claude-api-2 ")

	first.kill()
	inUse := r.claude("api")
	alice.dm("claude-api", "hi")
	r.contains(first.resume().must(r.Hook()), "This session is @claude-api-3 ")
	r.contains(inUse.must(r.Hook()), "This session is @claude-api ")
}
