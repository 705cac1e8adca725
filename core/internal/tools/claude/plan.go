package claude

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/jsonfile"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

const (
	settingsName     = "settings.json"
	sessionHooksPath = "hooks.SessionStart"
	replyHooksPath   = "hooks.PreToolUse"
	allowPath        = "permissions.allow"
)

var directEntry = jsonfile.Entry{Kind: jsonfile.Setting, Path: "crossSessionInbound", Text: `"accept"`}

func settingsIn(login string) string { return filepath.Join(login, settingsName) }

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	file := settingsFile(env, want.Choices)
	if !want.Connected { // the logins are kept for when the tool is turned on again
		return file.Plan(env, want, nil, tool.Grant{})
	}
	chosen := remember(env, want.Targets)
	env.State = record.PartOf(chosen)
	checker := diagnose.New(env.Host, settings.Speller(env.Host, want.Choices))
	file.Review = func(path string, text []byte) (string, []finding.Finding) {
		findings := slices.Concat(checkGrant(env.Host, want.Choices), checker.Check(path, text), checkHookEntries(file.Slots, path, text))
		return describe(env, want.Choices, text), findings
	}
	return file.Plan(env, want, chosen.Logins, grant(env.Host, want.Choices))
}

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	file := settingsFile(env, env.Proposed)
	file.RulesLost = env.SetUp && tool.StateOf[state](env.State).Rules == nil
	return file.Lookalikes(env, found, false)
}

func settingsFile(env tool.Env, choices record.Choices) jsonfile.File {
	return jsonfile.File{
		Tool: Tool{}.Info(), Name: settingsName, Strict: true, Slots: slots(env.Host, choices),
		Lists: []string{sessionHooksPath, allowPath, "permissions.ask", "permissions.deny"},
		Load: func(part record.Part) jsonfile.State {
			stored := tool.StateOf[state](part)
			return stored.files()
		},
		Store: func(part record.Part, files jsonfile.State) record.Part {
			stored := tool.StateOf[state](part)
			stored.setFiles(files)
			return record.PartOf(stored)
		},
	}
}

func describe(env tool.Env, choices record.Choices, text []byte) string {
	rules, _ := settings.Speller(env.Host, choices).Rules() // checkGrant says why there are none
	summary := fmt.Sprintf("hook, %d rules", len(rules))
	if settings.HasReplyHook(env.Host, choices) {
		summary += ", reply hook"
	}
	if gjson.GetBytes(text, directEntry.Path).Str == "accept" {
		summary += ", direct delivery"
	}
	return summary
}
