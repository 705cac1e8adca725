package screens

import (
	"errors"
	"fmt"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// The screens name no tool, so their tests use five that are made up.

const (
	testHome   = "/home/you"
	testProbe  = testHome + "/.agent-relay-setup/bin/agent-relay-probe"
	testSocket = testHome + "/.agent-relay-setup/run/relay.sock"
)

var (
	author = Author{Host: host.Host{Env: []string{"HOME=" + testHome}}}

	testOptions = []tool.Option{
		{ID: "direct", Label: "Direct delivery", On: true, Meaning: "Sessions that never ask for permission take messages at once. Without it, they hold each one for your approval."},
		{ID: "portable", Label: "Portable paths", Meaning: "Write ~/ in place of your home folder, so that one settings file can serve several machines."},
	}
	testTools = []tool.Info{
		{ID: "alder", Title: "Alder Code", Program: "alder", MultiLogin: true, Verifiable: true, Options: testOptions},
		{ID: "birch", Title: "Birch", Program: "birch", Verifiable: true},
		{ID: "cedar", Title: "Cedar", Program: "cedar"},
		{ID: "elm", Title: "Elm", Program: "elm"},
		{ID: "fir", Title: "Fir", Program: "fir"},
	}
)

func useTestTools(t *testing.T) {
	toolInfos = func() []tool.Info { return testTools }
	t.Cleanup(func() { toolInfos = tools.Infos })
}

// testTargets are three logins, then a folder for each other tool.
func testTargets() []tool.Target {
	var targets []tool.Target
	for _, login := range []string{".alder", ".alder-work", ".alder-client"} {
		targets = append(targets, tool.Target{Tool: "alder", Title: "Alder Code", Path: testHome + "/" + login, State: "not connected yet", Ticked: true})
	}
	targets[0].Details = []string{"me@home.example"}
	for _, info := range testTools[1:] {
		targets = append(targets, tool.Target{Tool: info.ID, Title: info.Title, Path: testHome + "/." + info.ID, State: "not connected yet", Ticked: true})
	}
	return targets
}

func testRules(form string) []grant.Rule {
	request := "socket-request --socket " + testSocket + " --method "
	rule := func(words, purpose string) grant.Rule {
		return grant.Rule{Text: fmt.Sprintf(form, testProbe+" relay "+words), Purpose: purpose}
	}
	return []grant.Rule{
		rule("read --socket "+testSocket+" *", "Read a message that was sent to it."),
		rule(request+"POST --path '/send?*", "Reply, or message another agent, person or channel."),
		rule(request+"POST --path '/connect/send?*", "Reply in a Connect room (only an external relay has them)."),
		rule(request+"POST --path '/attachments/fetch?file_id=*", "Fetch a file attached to one of its messages."),
		rule(request+"GET --path /agents", "List who can be messaged."),
	}
}

func testGrant(tools int) *core.Grant {
	grant := &core.Grant{Probe: testProbe, Socket: testSocket}
	for _, info := range testTools[:tools] {
		one := tool.Grant{
			Tool: info.ID, Title: info.Title, Next: []string{"Restart " + info.Title + " to connect it."},
			Runs: "Read and send messages, fetch attachments, list agents", Asks: "Any other command, and anything chained onto these",
		}
		switch info.ID {
		case "alder":
			one.Rules = testRules("Bash(%s)")
			one.Terms = []tool.Term{
				{Summary: "At each start, a hook tells the session its name", Exact: testProbe + " relay session-hook"},
				{Summary: "Direct delivery is on", Exact: `"inbound": "accept"`, Detail: testOptions[0].Meaning, Option: "direct"},
				{Summary: "Portable paths are off", Option: "portable"},
			}
		case "birch":
			one.Rules = testRules("allow(%s)")
		case "cedar":
			one.Rules = testRules("Bash(%s)")
		default:
			one.Terms = []tool.Term{{Summary: "A plugin hands each message to the session", Detail: "It allows nothing new."}}
		}
		grant.Tools = append(grant.Tools, info.ID)
		grant.ByTool = append(grant.ByTool, one)
	}
	return grant
}

func settingsDiff(theirs string) string {
	diff := "@@ -1,6 +1,11 @@\n {\n   \"permissions\": {\n     \"allow\": [\n-      " + theirs + "\n+      " + theirs + ",\n"
	for _, rule := range testRules("Bash(%s)") {
		diff += fmt.Sprintf("+      %q,\n", rule.Text)
	}
	return diff + "     ]\n   }\n"
}

// testPlan connects some targets, and has the files that it changes.
func testPlan(targets []tool.Target, grant *core.Grant) (*core.Plan, []changedFile) {
	plan := &core.Plan{Operation: record.Setup, Found: targets, Grant: grant}
	var files []changedFile
	for _, target := range targets {
		file := changedFile{
			Change: core.Change{Action: core.Create, Tool: target.Tool, Path: target.Path + "/plugins/agent-relay.js", Note: "the plugin"},
			counts: lineCounts(2, 0),
			diff:   "@@ -0,0 +1,2 @@\n+// relay\n+export default {}\n",
		}
		if target.Tool == "alder" {
			file = changedFile{
				Change:   core.Change{Action: core.Edit, Tool: target.Tool, Path: target.Path + "/settings.json", Note: "hook, 5 rules"},
				personal: true, counts: lineCounts(6, 1), diff: settingsDiff(`"(hidden)"`), revealedDiff: func() string { return settingsDiff(`"Bash(npm test)"`) },
			}
		}
		files = append(files, file)
		plan.Reports = append(plan.Reports, tool.Report{Tool: target.Tool, Title: target.Title, Path: file.Path, Outcome: tool.Connected, Summary: file.Note})
	}
	files = append(files,
		changedFile{Change: core.Change{Action: core.Create, Tool: "alder", Path: files[0].Path + backupSuffix, Note: "an exact copy"}},
		changedFile{Change: core.Change{Action: core.MakeFolder, Path: testHome + "/.agent-relay-setup"}},
		changedFile{Change: core.Change{Action: core.Create, Path: testHome + "/.agent-relay-setup/core-settings.json", Note: "the record"}, counts: lineCounts(1, 0), diff: "@@ -0,0 +1 @@\n+{}\n"},
		changedFile{Change: core.Change{Action: core.Create, Path: testProbe, Note: "a copy of this program"}},
	)
	for _, file := range files {
		plan.Changes = append(plan.Changes, file.Change)
	}
	return plan, files
}

// troubledPlan has a note, a fault and a file that is refused.
func troubledPlan() *core.Plan {
	plan, _ := testPlan(testTargets(), testGrant(5))
	plan.Reports[0].Notes = []string{"A link leads to ~/dotfiles/settings.json. The link stays and that file is edited."}
	plan.Reports[1].Findings = []problem.Finding{{Level: problem.Fault, Cause: "Hooks are turned off.", Hint: "Turn them on, then run `relay status`."}}
	plan.Reports[2].Refuse(&problem.Error{Path: plan.Reports[2].Path, Line: 2, Cause: errors.New("not strict JSON: a comment"), Hint: "Mend it, then run the command again."})
	return plan
}

// testProof has the second login's reply do as given.
func testProof(reply verify.Verdict) verify.Proof {
	proof := verify.Proof{OK: reply == verify.Runs}
	for i, target := range testTargets()[:4] {
		login := verify.Login{OK: true, Tool: target.Tool, Title: target.Title, Folder: target.Path, Rows: []verify.Row{
			{OK: true, Name: "read a message", Expected: verify.Runs, Observed: verify.Runs},
			{OK: true, Name: "reply to a direct message", Expected: verify.Runs, Observed: verify.Runs},
			{OK: true, Name: "read on another socket", Expected: verify.Asks, Observed: verify.Asks},
		}}
		if i == 1 {
			login.OK = proof.OK
			login.Rows[1].Observe(reply)
		}
		if i == 1 && reply == verify.Asks {
			login.Rows[1].Cause = "An ask rule of yours matches it."
			login.Rows[1].Hint = "Narrow that rule, then run `relay verify`."
		}
		if target.Tool == "birch" {
			login.Rows[2].Expected = verify.Sandboxed
			login.Rows[2].Observe(verify.Sandboxed)
		}
		proof.Logins = append(proof.Logins, login)
	}
	return proof
}
