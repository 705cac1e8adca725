// Package tooltest holds the tests that every tool must pass. The product never imports it.
//
// A tool's contract_test.go describes the tool in a [Subject] and calls [Contract], which sets the tool
// up in throwaway homes and sends messages to a stand-in for its window. [Corpus] lists the ordinary
// and hostile commands that the end-to-end tests run in the real tools.
package tooltest

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Subject is a tool under test.
type Subject struct {
	ID string // of a tool in tools.All
	// Prepare gives a home the files of someone who uses the tool.
	Prepare func(*Home)
	// Leftover is the path, under the home, of a file that a disable leaves on purpose until the uninstall.
	Leftover string
	// NoSignOfFailure is for a tool that does not show a failed turn. Its page of the docs says so.
	NoSignOfFailure bool
	// NoSignOfMode is for a tool that does not show its permission mode. Its rights must be unknown.
	NoSignOfMode bool
	// StartSession is for a tool that does not poll: it opens a stand-in for one window.
	StartSession func(*Home) Window
}

var uninstall = core.Job{Operation: record.Uninstall}

// Contract runs every check on a tool.
func Contract(t *testing.T, subject Subject) {
	if os.Getenv(runsHooks) != "" {
		serveHooks()
		return
	}
	for name, check := range map[string]func(Subject, *Home){
		"it has words for its grant":                    Subject.describesItself,
		"its grant is spelled as its files are":         Subject.showsWhatItWrites,
		"a long message fits what it shows":             Subject.longMessage,
		"its introduction is short":                     Subject.shortIntroduction,
		"the sender hears why a turn failed":            Subject.failedTurn,
		"a second run writes nothing":                   Subject.secondRun,
		"disable and uninstall leave the home as found": Subject.leavesAsFound,
		"every file operation may fail":                 Subject.everyFault,
		"its originals survive another tool's run":      Subject.originalsSurvive,
		"it follows a home that is renamed or copied":   Subject.followsHome,
		"an upgrade connects it only when asked":        Subject.waitsToBeAsked,
		"it keeps later edits":                          Subject.keepsLaterEdits,
		"it keeps links":                                Subject.keepsLinks,
		"it parts no hard link":                         Subject.keepsHardLinks,
		"it leaves what is read-only":                   Subject.leavesReadOnly,
		"it notices drift":                              Subject.noticesDrift,
		"it asks about lookalikes":                      Subject.asksAboutLookalikes,
		"it keeps the edits of a file that it adopts":   Subject.keepsEditsOfAdopted,
		"it leaves another setup alone":                 Subject.leavesAnotherSetup,
		"its folder can serve two machines":             Subject.servesTwoMachines,
		"its rights follow its mode":                    Subject.rights,
		"a name follows its window, and ends with it":   Subject.session,
	} {
		t.Run(name, func(t *testing.T) { check(subject, subject.newHome(t)) })
	}
}

func (s Subject) newHome(t *testing.T) *Home {
	h := NewHome(t)
	s.Prepare(h)
	return h
}

func (s Subject) setup() core.Job {
	return core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{s.ID}}}
}

func (s Subject) disable() core.Job { return core.Job{Operation: record.Disable, Tool: s.ID} }

func (s Subject) describesItself(h *Home) {
	info := tools.ByID(s.ID).Info()
	if info.Title == "" || info.Program == "" || info.Joins == "" {
		h.Errorf("its Info is incomplete: %+v", info)
	}
	found := h.snapshot()
	detected := h.plan(core.Job{Operation: record.Setup})
	found.Check(h, h.Dir)
	if !slices.ContainsFunc(detected.Found, func(t tool.Target) bool { return t.Tool == s.ID && t.Ticked }) {
		h.Errorf("it was not detected: %+v", detected.Found)
	}
	grants := h.plan(s.setup()).Grant.ByTool
	if len(grants) != 1 || grants[0].Tool != s.ID || grants[0].Runs == "" || grants[0].Asks == "" {
		h.Errorf("its grant is %+v", grants)
	}
}

// showsWhatItWrites uses portable paths, which give each command a second spelling.
func (s Subject) showsWhatItWrites(h *Home) {
	portable := s.setup()
	portable.Request.Options = map[string]bool{"portable": true}
	edited, created := s.files(h)
	grant := h.Run(portable).Grant.ByTool[0]
	var written string
	for _, path := range slices.Concat(edited, created) {
		written += testkit.Read(h, path)
	}
	shown := []string{grant.Hook}
	for _, term := range grant.Terms {
		shown = append(shown, term.Exact)
	}
	for _, rule := range grant.Rules {
		shown = append(shown, rule.Text)
	}
	unquoted := strings.NewReplacer("'", "", `\u003e`, ">")
	for _, text := range shown {
		shortened := strings.ReplaceAll(text, h.Dir+"/", "~/")
		if shortened != text && strings.Contains(unquoted.Replace(written), unquoted.Replace(shortened)) {
			h.Errorf("it shows %s and writes %s", text, shortened)
		}
	}
}

func (s Subject) secondRun(h *Home) {
	for _, job := range []core.Job{s.setup(), s.disable(), uninstall} {
		if first := h.Run(job); len(first.Changes) == 0 {
			h.Errorf("the first %s changed nothing", job.Operation)
		}
		if again := h.plan(job); len(again.Changes) > 0 {
			h.Errorf("a second %s would change %+v", job.Operation, again.Changes)
		}
	}
}

// waitsToBeAsked has the tool in a home that was set up without it, as by a release that did not know it.
func (s Subject) waitsToBeAsked(h *Home) {
	h.Run(Subject{ID: record.Without(tools.IDs(), s.ID)[0]}.setup())
	upgrade := h.plan(core.Job{Operation: record.Setup})
	if !slices.ContainsFunc(upgrade.Found, func(t tool.Target) bool { return t.Tool == s.ID && !t.Ticked }) {
		h.Errorf("it is not offered, unticked: %+v", upgrade.Found)
	}
	if slices.ContainsFunc(upgrade.Changes, func(c core.Change) bool { return c.Tool == s.ID }) {
		h.Errorf("the upgrade would change %+v", upgrade.Changes)
	}
}

func (s Subject) leavesAsFound(h *Home) {
	found := h.snapshot()
	h.Run(s.setup())
	h.Run(s.disable())
	disabled := h.snapshot()
	maps.DeleteFunc(disabled, func(name, _ string) bool {
		_, wasThere := found[name]
		leftover := !wasThere && strings.HasPrefix(s.Leftover+"/", name+"/")
		return leftover || strings.HasPrefix(name, ".agent-relay-setup")
	})
	found.Equal(h, disabled)
	h.Run(s.setup())
	h.Run(uninstall)
	found.Check(h, h.Dir)
}

func (s Subject) plan(h *Home, operation record.Operation) *core.Plan {
	return h.plan(map[record.Operation]core.Job{record.Setup: s.setup(), record.Disable: s.disable(), record.Uninstall: uninstall}[operation])
}

func (s Subject) originalsSurvive(h *Home) {
	found := h.snapshot()
	h.Run(s.setup())
	saved, _ := os.ReadDir(h.Dir + "/.agent-relay-setup/originals")
	for _, other := range record.Without(tools.IDs(), s.ID) {
		h.Run(Subject{ID: other}.setup())
		h.Run(Subject{ID: other}.disable())
	}
	for _, original := range saved {
		testkit.Read(h, h.Dir+"/.agent-relay-setup/originals/"+original.Name())
	}
	h.Run(uninstall)
	found.Check(h, h.Dir)
}

func (s Subject) followsHome(h *Home) {
	found := h.snapshot()
	h.Run(s.setup())
	installed := h.snapshot()

	copied := h.at(h.Dir + "-copy")
	testkit.Must(h, exec.Command("cp", "-Rp", h.Dir, copied.Dir).Run())
	copied.Run(uninstall)
	found.Check(h, copied.Dir)
	installed.Check(h, h.Dir)

	renamed := h.at(h.Dir + "-renamed")
	testkit.Must(h, os.Rename(h.Dir, renamed.Dir))
	renamed.Run(s.setup())
	for name, content := range renamed.snapshot() {
		if strings.Contains(content, h.Dir+"/") {
			h.Errorf("%s still names the old home", name)
		}
	}
	renamed.Run(uninstall)
	found.Check(h, renamed.Dir)
	if _, err := os.Lstat(h.Dir); err == nil {
		h.Error("the old home was made again")
	}
}

// labelled says which case of a loop failed.
type labelled struct {
	*testing.T
	label string
}

func (l labelled) Fatalf(format string, args ...any) {
	l.Helper()
	l.T.Fatalf(l.label+": "+format, args...)
}
