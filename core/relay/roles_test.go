package relay_test

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

// twoRoles starts a lead and a reviewer in one folder.
func twoRoles(r *rig) (lead, reviewer *claudeWindow, alice person) {
	lead, alice = r.claude("api"), r.person("alice")
	testkit.Must(r, alice.rename("claude-api", "lead"))
	reviewer = r.claude("api")
	testkit.Must(r, alice.rename("claude-api-2", "reviewer"))
	return lead, reviewer, alice
}

func (p person) freeRoles() string {
	directory, err := p.Directory(p.r.Context())
	testkit.Must(p.r, err)
	var names []string
	for _, free := range directory.FreeRoles {
		names = append(names, free.Name)
	}
	return strings.Join(names, " ")
}

func (p person) pause(name string) {
	_, err := p.Pause(p.r.Context(), name)
	testkit.Must(p.r, err)
}

func TestOneOfSeveralRolesIsNeverGuessed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lead, reviewer, alice := twoRoles(r)
	same(t, alice.freeRoles(), "")
	lead.kill()
	reviewer.kill()
	alice.send(client.Draft{To: "reviewer", Text: "for the next reviewer", Later: true})

	nameless := r.claude("api")
	r.contains(nameless.must(r.Hook()), "This session is @claude-api ")
	same(t, alice.freeRoles(), "lead reviewer")
	r.refused(alice.try(client.Draft{To: "lead", Text: "hi"}), "has ended", "relay rename NAME lead")

	calledByUser("Reviewer")(nameless)
	nameless.set("status", "idle")
	same(t, alice.freeRoles(), "lead")
	r.contains(nameless.read(), "for the next reviewer")

	// The one free role may not be what a third window is for.
	r.contains(r.claude("api").must(r.Hook()), "This session is @claude-api-2 ")
	lead = lead.resume()
	r.contains(lead.must(r.Hook()), "This session is @lead ")
	lead.kill()
	r.contains(r.claude("api", calledByUser("lead")).must(r.Hook()), "This session is @lead ")
	same(t, alice.freeRoles(), "")
}

func TestAColleagueThatRestartsFirstLeavesTheOnlyRoleFree(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]func(*rig, *claudeWindow) *claudeWindow{
		"by a resume":    func(_ *rig, colleague *claudeWindow) *claudeWindow { return colleague.resume() },
		"under its name": func(r *rig, _ *claudeWindow) *claudeWindow { return r.claude("api", calledByUser("reviewer")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			lead, alice := r.claude("api"), r.person("alice")
			testkit.Must(t, alice.rename("claude-api", "lead"))
			colleague := r.claude("api", calledByUser("reviewer"))
			r.agents()
			lead.kill()
			colleague.kill()
			r.agents()

			restart(r, colleague)
			same(t, alice.freeRoles(), "lead")
			r.contains(r.claude("api").must(r.Hook()), "This session is @lead ")
		})
	}
}

func TestANamedSessionGetsItsRoleOnceThatIsFree(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, reviewer, alice := twoRoles(r)
	next := r.claude("api", calledByUser("reviewer"))
	r.contains(next.must(r.Hook()), "This session is @claude-api-3 ")
	alice.pause("reviewer")
	reviewer.kill()
	same(t, r.listed("reviewer").Aliases, []string{"claude-api-3"})
	same(t, r.listed("reviewer").Paused, true)
}

func TestARoleThatIsGivenUpLeavesTheOtherToPassOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lead, reviewer, alice := twoRoles(r)
	lead.kill()
	reviewer.kill()
	nameless := r.claude("api")
	testkit.Must(t, alice.rename("lead", "claude-api"))
	same(t, alice.freeRoles(), "reviewer")
	nameless.kill()
	r.contains(r.claude("api").must(r.Hook()), "This session is @reviewer ")
}

func TestARoleStaysWithAWindowThatSwitchesConversations(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lead, _, _ := twoRoles(r)
	other := r.claude("api")
	r.agents()
	other.kill()
	r.agents()
	lead.set("sessionId", other.sessionFile["sessionId"])
	r.contains(lead.must(r.Hook()), "This session is @lead ")
}

func TestAPauseOutlastsARestart(t *testing.T) {
	t.Parallel()
	asRole := func(r *rig) *claudeWindow {
		first := r.claude("api")
		testkit.Must(r, r.person("alice").rename("claude-api", "lead"))
		return first
	}
	plain := func(r *rig) *claudeWindow { return r.claude("api") }
	named := func(project string) func(*rig) *claudeWindow {
		return func(r *rig) *claudeWindow { return r.claude(project, calledByUser("lead")) }
	}
	oneOfTwo := func(r *rig) *claudeWindow {
		lead, _, _ := twoRoles(r)
		return lead
	}
	renamed := func(r *rig) *claudeWindow {
		next := r.claude("web")
		answer, err := r.person("alice").Rename(r.Context(), "claude-web", "lead")
		testkit.Must(r, err)
		if !answer.Paused {
			r.Error("the rename does not tell of the pause")
		}
		return next
	}
	for name, c := range map[string]struct {
		address        string
		start, restart func(*rig) *claudeWindow
	}{
		"a folder's only role":    {"lead", asRole, plain},
		"a role picked by name":   {"lead", oneOfTwo, named("api")},
		"a role given by rename":  {"lead", asRole, renamed},
		"an alias of that name":   {"lead", asRole, named("web")},
		"a session with no role":  {"claude-api", plain, plain},
		"a session with an alias": {"lead", named("api"), named("web")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			first, alice := c.start(r), r.person("alice")
			alice.pause(c.address)
			first.kill()
			alice.send(client.Draft{To: c.address, Text: "kept", Later: true})
			r.stop()

			next := c.restart(r)
			r.contains(strings.Join(alice.dm(c.address, "wait").Notices, ""), "is paused")
			same(t, len(next.deliveries), 0)
			resumed, err := alice.Resume(t.Context(), c.address)
			testkit.Must(t, err)
			same(t, len(resumed), 1)
			r.contains(next.next(), "from @alice")

			// No earlier holder brings the pause back.
			next.kill()
			first.resume()
			for _, agent := range r.agents() {
				same(t, agent.Paused, false)
			}
		})
	}
}
