package qwen

import (
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Plan implements tool.Tool. It adds two things to kit's plan: a refusal that leaves every file
// unchanged if unsafe allow rules cannot be removed, and the removal of the session notes at an uninstall.
func (t Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	result := t.Tool.Plan(env, want)
	// While such rules stay, so must the manifest that was written with them, because its hook guards them.
	keepsUnsafeRules := func(r tool.Report) bool {
		return r.Outcome == tool.Refused && unsafeRulesIn(readSettings(env.Host, filepath.Dir(r.Path)), env.Speller(env.Recorded)) == r.Path
	}
	if i := slices.IndexFunc(result.Reports, keepsUnsafeRules); i >= 0 && want.Connected {
		refusal := result.Reports[i]
		unsafe := unsafeRules(refusal.Path)
		unsafe.Hint, unsafe.Repairable = "Take them out of that file, then run `relay init --yes`.", false
		refusal.Findings = []problem.Finding{unsafe}
		return tool.Result{Writes: tool.NewWrites(env.View), Reports: []tool.Report{refusal}, Grant: result.Grant, Intent: env.State, Final: env.State}
	}
	if want.Operation == record.Uninstall {
		result.TempFiles = append(result.TempFiles, noteFiles(env.Folder)...)
	}
	return result
}
