package screens

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

var updateGolden = flag.Bool("update-screens", false, "rewrite testdata/*.golden from what is drawn")

// scene is a screen at one step, after some keys.
type scene struct {
	step   StepName
	screen Screen
	keys   []string
}

func scenes() map[string]scene {
	targets := testTargets()
	choices := core.Choices{Targets: targets, Options: testOptions}
	plan, files := testPlan(targets, testGrant(5))
	changes := author.changes(plan, files, false)
	small, smallFiles := testPlan(targets[:1], testGrant(1))

	mistake := author.Found(core.Choices{Targets: targets[:1]}, &problem.Error{Path: testHome + "/alder", Cause: errors.New("no such folder"), Hint: "Name the login's folder."})
	mistake.Typed = "~/alder"
	mistake.Complete = func(string) []string { return []string{"~/alder-a/", "~/alder-b/"} }
	odd := tool.Target{Tool: "alder", Title: "Alder Code", Path: testHome + "/Music", Ticked: true, Warning: "This does not look like a login."}

	var lookalikes []tool.Lookalike
	for _, rule := range testRules("Bash(%s)") {
		lookalikes = append(lookalikes, tool.Lookalike{Path: files[0].Path, Text: rule.Text})
	}
	removal := &core.Plan{Operation: record.Uninstall, Messages: 3, Changes: []core.Change{{Action: core.Edit, Tool: "alder"}, {Action: core.Delete, Tool: "alder"}}, Reports: []tool.Report{
		{Tool: "alder", Title: "Alder Code", Path: files[0].Path, Outcome: tool.Kept, Summary: "your changes kept", Notes: []string{"The backup stays."}},
	}}
	sessions := []api.Agent{
		{Name: "alder-api", Status: "idle", Folder: testHome + "/src/api", Branch: "main", Login: targets[0].Path, Pane: "work:1.0"},
		{Name: "birch-web", Status: "busy", Folder: testHome + "/src/web", Notice: "It holds each message for approval."},
	}
	noReply := &problem.Error{Cause: errors.New("no reply from @alder-api in time"), Hint: "A later reply shows in `relay log`."}
	partial := testProof(verify.Runs)
	partial.OK = false
	partial.Logins[3] = verify.Login{Tool: "birch", Title: "Birch", Rows: []verify.Row{{Observed: verify.Skipped, Cause: "there is no birch on PATH", Hint: "Install it."}}}
	applied := *plan
	applied.Applied = true

	return map[string]scene{
		"find":            {"Find", author.Found(choices, nil), nil},
		"find-nothing":    {"Find", author.Found(core.Choices{}, nil), nil},
		"find-mistake":    {"Find", mistake, []string{"tab"}},
		"find-no-login":   {"Find", author.Found(core.Choices{Targets: []tool.Target{targets[0], odd}}, nil), nil},
		"adopt":           {"Find", author.Adopt(lookalikes, lookalikes[:1]), []string{"down"}},
		"options":         {"Find", author.Options(choices), nil},
		"rules":           {"Rules", author.Rules(plan.Grant), nil},
		"rules-one-tool":  {"Rules", author.Rules(small.Grant), []string{"down"}},
		"rules-every":     {"Rules", author.Rules(small.Grant), []string{"e"}},
		"changes":         {"Changes", changes, nil},
		"changes-again":   {"Changes", author.changes(small, smallFiles, true), nil},
		"changes-opened":  {"Changes", changes, []string{"tab", "v"}},
		"changes-unfold":  {"Changes", changes, []string{"G", "tab", "down"}},
		"consent":         {"Consent", author.Consent(plan), []string{"enter"}},
		"consent-trouble": {"Consent", author.Consent(troubledPlan()), nil},
		"consent-removal": {"Consent", author.Consent(removal), []string{"?"}},
		"applying":        {"Consent", author.Applying(core.Progress{Done: 1, Total: 4, Path: files[0].Path}), nil},
		"proof-offer":     {"Proof", author.OfferProof(), nil},
		"proving":         {"Proof", author.Proving(testProof(verify.Pending)), nil},
		"proof":           {"Proof", author.Proof(testProof(verify.Runs), nil), []string{"G"}},
		"proof-failed":    {"Proof", author.Proof(testProof(verify.Asks), nil), nil},
		"proof-partial":   {"Proof", author.Proof(partial, nil), nil},
		"proof-error":     {"Proof", author.Proof(verify.Proof{}, &problem.Error{Cause: errors.New("there is no alder on PATH"), Hint: "Install it."}), nil},
		"ping":            {"Ping", author.ChoosePing(sessions, nil), []string{"down"}},
		"ping-nobody":     {"Ping", author.ChoosePing(nil, nil), nil},
		"pinging":         {"Ping", author.Pinging("alder-api", "@alder-api has read it."), nil},
		"reply":           {"Ping", author.Reply("alder-api", "pong", nil), nil},
		"reply-none":      {"Ping", author.Reply("alder-api", "", noReply), nil},
		"done":            {"Done", author.Done(&applied, verify.Proof{}, nil), nil},
		"done-trouble":    {"Done", author.Done(troubledPlan(), verify.Proof{}, []error{noReply}), nil},
		"done-nothing":    {"Done", author.Done(&core.Plan{Operation: record.Setup}, verify.Proof{}, nil), nil},
		"done-removal":    {"Done", author.Done(removal, verify.Proof{}, nil), nil},
		"menu":            {"", author.Menu(core.Status{SetUp: true, Healthy: true, Grant: plan.Grant, Reports: plan.Reports}), nil},
		"installed":       {"", author.Installed(removal, nil, nil, core.Removal{}), nil},
	}
}

// draw shows a scene in a terminal, which it must fill exactly.
func (s scene) draw(t *testing.T, width, height int) string {
	if s.step != "" {
		s.screen.Steps = []StepName{"Find", "Rules", "Changes", "Consent", "Proof", "Ping", "Done"}
		s.screen.Step = s.step
	}
	m := open(s.screen, width, height)
	press(m, s.keys...)
	rows := strings.Split(m.View(), "\n")
	for i, row := range rows {
		if ansi.StringWidth(row) > width || len(rows) != height {
			t.Fatalf("it does not fit %dx%d:\n%s", width, height, m.View())
		}
		rows[i] = strings.TrimRight(row, " ")
	}
	return strings.Join(rows, "\n") + "\n"
}

func TestGoldenScreens(t *testing.T) {
	useTestTools(t)
	for name, scene := range scenes() {
		t.Run(name, func(t *testing.T) {
			var got strings.Builder
			for _, size := range [][2]int{{80, 24}, {120, 40}, {50, 14}} {
				fmt.Fprintf(&got, "-- %dx%d --\n%s", size[0], size[1], scene.draw(t, size[0], size[1]))
			}
			got.WriteString("-- plain --\n")
			brief, _ := scene.screen.Brief()
			NewTheme(&got).Print(brief)

			path := filepath.Join("testdata", name+".golden")
			if *updateGolden {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
				t.Errorf("%v; if the change is meant, run with -update-screens (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestEveryScreenFitsAnyTerminalAfterAnyKey(t *testing.T) {
	useTestTools(t)
	for _, scene := range scenes() {
		for _, size := range [][2]int{{30, 12}, {80, 15}, {109, 18}, {110, 16}} {
			m := open(scene.screen, size[0], size[1])
			for _, key := range []string{"down", "tab", "v", "pgdown", "tab", "G", "tab", "down", "e", "esc", "a", "up"} {
				press(m, key)
				if rows := strings.Count(m.View(), "\n") + 1; rows != size[1] {
					t.Fatalf("at %v, after %s, there are %d rows:\n%s", size, key, rows, m.View())
				}
			}
		}
	}
}

func TestFiveToolsRunsAndAsksAreInViewWithTheWholeRule(t *testing.T) {
	grant := testGrant(5)
	m := open(author.Rules(grant), 80, 24)
	for _, rule := range grant.ByTool[0].Rules {
		view := m.View()
		if strings.Count(view, " runs ") != 5 || strings.Count(view, " asks ") != 5 || !strings.Contains(squeeze(view), squeeze(rule.Text)) {
			t.Errorf("for %s:\n%s", rule.Purpose, view)
		}
		press(m, "down")
	}
}

func TestAStatusHeadlineNeverOverstates(t *testing.T) {
	warned := []tool.Report{{Findings: []problem.Finding{{Level: "warning"}}}}
	for want, status := range map[string]core.Status{
		"not set up":           {},
		"needs attention":      {SetUp: true, Grant: &core.Grant{}},
		"no tool is connected": {SetUp: true, Healthy: true},
		"with warnings":        {SetUp: true, Healthy: true, Grant: &core.Grant{}, Reports: warned},
		"all is well":          {SetUp: true, Healthy: true, Grant: &core.Grant{}},
	} {
		if got := author.Status(status).Title; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
