package claude

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/jsonfile"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
)

const (
	sessionHooksPath = "hooks.SessionStart"
	replyHooksPath   = "hooks.PreToolUse"
	allowPath        = "permissions.allow"
)

var directEntry = jsonfile.Entry{Kind: jsonfile.Setting, Path: "crossSessionInbound", Text: `"accept"`}

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	d := tool.NewDraft[state](env, want)
	setup := setupOf(env, want.Choices)
	file := setup.settingsFile()
	var wanted []string
	if want.Connected { // or else the logins are kept, for when the tool is turned on again
		d.Intent.remember(env.Host, want.Targets)
		d.Final.remember(env.Host, want.Targets)
		wanted = d.Final.Logins
		checker := diagnose.New(env.Host, setup.speller)
		file.Review = func(path string, text []byte) (string, []finding.Finding) {
			return setup.describe(text), slices.Concat(setup.checkGrant(), checker.Check(path, text), checkHookEntries(file.Slots, path, text))
		}
	}
	reports, intent, final := file.Plan(&d.Writes, want, wanted)
	d.Reports = reports
	d.Intent.setFiles(intent)
	d.Final.setFiles(final)
	return d.Result(setup.grant())
}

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
	if gjson.GetBytes(text, directEntry.Path).Str == "accept" {
		summary += ", direct delivery"
	}
	return summary
}
