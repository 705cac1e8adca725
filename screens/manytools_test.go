package screens

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// useNineTools adds four more made-up tools to the five, for one test.
func useNineTools(t *testing.T) {
	five := testTools
	t.Cleanup(func() { testTools = five })
	testTools = slices.Clone(five)
	for _, title := range []string{"Ginkgo CLI", "Hawthorn CLI", "Juniper Code", "oh-my-larch"} {
		id := strings.ToLower(strings.Fields(title)[0])
		testTools = append(testTools, tool.Info{ID: id, Title: title, Program: id})
	}
	useTestTools(t)
}

func TestNineToolsFitASmallTerminal(t *testing.T) {
	useNineTools(t)
	targets := testTargets()
	for i := range targets {
		targets[i].Details = []string{"someone@a-long-company-name.example", "its program is on the PATH"}
	}
	plan, _ := testPlan(targets, testGrant(9))
	plan.Applied = true
	moreBelow := regexp.MustCompile(`↓ \d+ more`)
	for _, screen := range []Screen{author.Found(core.Choices{Targets: targets}, nil), author.Rules(plan.Grant), author.Done(plan, verify.Proof{}, nil)} {
		m := open(screen, 80, 24)
		for range len(screen.Items) + 1 {
			view := m.View()
			missing := slices.ContainsFunc(testTools, func(info tool.Info) bool { return !strings.Contains(view, info.Title) })
			if missing || moreBelow.MatchString(view) {
				t.Fatalf("it does not fit:\n%s", view)
			}
			press(m, "down")
		}
	}
}

func TestAFoldedItemIsWholeWhenHighlighted(t *testing.T) {
	useNineTools(t)
	targets := testTargets()
	targets[1].Details = []string{"someone@a-long-company-name.example"}
	targets[2].Warning = "This does not look like a login."
	m := open(author.Found(core.Choices{Targets: targets}, nil), 80, 24)
	if view := m.View(); strings.Contains(view, targets[1].Details[0]) || !strings.Contains(view, targets[2].Warning) {
		t.Errorf("want the detail cut and the warning shown:\n%s", view)
	}
	press(m, "down")
	if !strings.Contains(m.View(), targets[1].Details[0]) {
		t.Errorf("the detail is still cut:\n%s", m.View())
	}
}

func TestEachOfNineToolsOpensOnItsExactRules(t *testing.T) {
	useNineTools(t)
	grant := testGrant(9)
	m := open(author.Rules(grant), 80, 24)
	for _, one := range grant.ByTool {
		if view := m.View(); !regexp.MustCompile(one.Title + ` +runs +` + one.Runs + `\s+asks +` + one.Asks).MatchString(view) {
			t.Errorf("for %s:\n%s", one.Title, view)
		}
		press(m, "tab")
		opened := squeeze(strings.Join(m.detail.rows, ""))
		for _, rule := range one.Rules {
			if !strings.Contains(opened, squeeze(rule.Text)) {
				t.Errorf("%s lacks %s", one.Title, rule.Text)
			}
		}
		press(m, "tab", "down")
	}
}

func TestToolsThatAreNotInstalledTakeOneRow(t *testing.T) {
	rows := func() []string {
		m := open(author.Found(core.Choices{Targets: testTargets()[:1]}, nil), 80, 24)
		return m.list.rows
	}
	useTestTools(t)
	withFive := rows()
	useNineTools(t)
	withNine := rows()
	const want = "Supported, but not found here: Birch, Cedar, Elm, Fir, Ginkgo CLI and 3 more."
	if len(withNine) != len(withFive) || withNine[len(withNine)-1] != want {
		t.Errorf("got:\n%s", strings.Join(withNine, "\n"))
	}
}
