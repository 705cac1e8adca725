package claude

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	sessionHooksPath = "hooks.SessionStart"
	replyHooksPath   = "hooks.PreToolUse"
	fyiHooksPath     = "hooks." + atPrompt
	allowPath        = "permissions.allow"
)

var directEntry = jsonfile.Entry{Kind: jsonfile.Setting, Path: "crossSessionInbound", Text: `"accept"`}

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	result := tool.NewResultBuilder[state](env, want)
	setup := setupOf(env, want.Choices)
	file := setup.settingsFile()
	var wanted []string
	if want.Connected { // or else the logins are kept, for when the tool is turned on again
		result.Intent.remember(env.Host, want.Targets)
		result.Final.remember(env.Host, want.Targets)
		wanted = result.Final.Logins
		checker := NewChecker(env.Host, setup.speller)
		file.Review = func(path string, text []byte) (string, []problem.Finding) {
			return setup.describe(text), slices.Concat(setup.checkGrant(), checker.Check(path, text), checkHookEntries(file.Slots, path, text))
		}
	}
	reports, intent, final := file.Plan(&result.Writes, want, wanted)
	result.Reports = reports
	if want.Connected && !want.Choices.Options[directDelivery.ID] {
		noteRestoredHold(env, result.Reports)
	}
	result.Intent.setFiles(intent)
	result.Final.setFiles(final)
	return result.Result(setup.grant())
}

// noteRestoredHold explains the removal of a setting that earlier releases wrote unasked.
func noteRestoredHold(env tool.Env, reports []tool.Report) {
	for i, report := range reports {
		login := filepath.Dir(report.Path)
		isOurs := tool.StateOf[state](env.State).Files[login].DirectDelivery
		if isOurs && report.Outcome == tool.Connected && acceptsInbound(jsonfile.TextIn(env, login)) {
			reports[i].Notes = append(reports[i].Notes, `Setup takes out the "crossSessionInbound" that it added, which turned off Claude Code's own hold on messages. --direct-delivery keeps it.`)
		}
	}
}

func acceptsInbound(text []byte) bool { return gjson.GetBytes(text, directEntry.Path).Str == "accept" }

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	file := setupOf(env, env.Proposed).settingsFile()
	file.RulesLost = env.SetUp && tool.StateOf[state](env.State).Rules == nil
	return jsonfile.Lookalikes(file, found, false, (*state).updateFiles)
}

func (s setup) settingsFile() jsonfile.File {
	stored := tool.StateOf[state](s.State)
	return jsonfile.File{
		Env: s.Env, Tool: Tool{}.Info(), Stored: stored.files(), Strict: true, Slots: s.slots(),
		Lists: []string{sessionHooksPath, allowPath, "permissions.ask", "permissions.deny"},
	}
}

func (s setup) describe(text []byte) string {
	summary := fmt.Sprintf("hook, %d rules", len(s.rules))
	if s.replyHook != "" {
		summary += ", reply hook"
	}
	if s.fyiHook != "" {
		summary += ", FYI hook"
	}
	if acceptsInbound(text) {
		summary += ", direct delivery"
	}
	return summary
}
