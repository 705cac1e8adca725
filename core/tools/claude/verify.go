package claude

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

const autoModeNote = "Tried in manual mode. Sessions may start in auto mode, where the same rules and hook decide these commands."

// verifier asks the real Claude Code which commands run and which ask, under a copy of each login's
// settings.
type verifier struct {
	checker      *Checker
	hasReplyHook bool
}

// newVerifier returns what `relay verify` needs to try the connected logins.
func newVerifier(env tool.Env, logins []string) verify.Verifier {
	installed := spellerFor(env.Host, env.Recorded)
	v := &verifier{checker: NewChecker(env.Host, installed), hasReplyHook: includesReplyHook(env.Host, env.Recorded)}
	return verify.Verifier{
		MinVersion: "2.1.314", Folders: logins,
		Installed: installed, StandInProbe: true, Withheld: verify.Asks, Model: model.Start,
		Cases: v.cases, Prepare: v.prepare, RunTool: v.runTool, Refusals: refusals,
		FallbackHint: "Look through /permissions in Claude Code, and run `claude doctor`, which lists invalid settings.",
	}
}

// cases returns VerifyCases. In a setup without the reply hook, those that need the hook may run or not.
func (v *verifier) cases(s grant.Speller) []verify.Case {
	all := VerifyCases(s)
	for i, c := range all {
		if c.NeedsHook && !v.hasReplyHook {
			all[i].Name += " (no reply hook)"
			all[i].Optional = true
		}
	}
	return all
}

func (v *verifier) prepare(trial *verify.Trial) error {
	path := filepath.Join(trial.Folder, "settings.json")
	text, err := readLoginSettings(path)
	if err != nil {
		return err
	}
	trial.Reasons = v.checker.explain(path, text)
	if file := v.checker.startsInBypass(path, text); file != "" {
		trial.NeverAsks = problem.Finding{Path: file, Cause: `"permissions.defaultMode" is "bypassPermissions".`}
	}
	trial.Limits = v.limits(path, text)
	trial.HookYields = slices.ContainsFunc(trial.Limits, isHookYielding)
	if v.checker.mayStartInAutoMode(path, text) {
		trial.Note = autoModeNote
	}

	c := copier{newMove(trial.Installed, trial.Moved), filepath.Join(trial.Home, "nowhere"), strings.TrimPrefix(trial.ModelURL, "http://")}
	for path, values := range v.checker.projectSettings(path) {
		trial.Files[trial.InProject(path)] = encode(c.value("", values))
	}
	// Nobody works in a project that they have not trusted, and only then do its allow rules count.
	trial.Files[filepath.Join(trial.Home, ".claude.json")] = encode(map[string]any{"projects": map[string]any{
		trial.InProject(git.MainCheckout(git.Root(trial.Host.WorkDir))): map[string]bool{"hasTrustDialogAccepted": true},
	}})
	trial.Files[filepath.Join(trial.Home, ".claude", "settings.json")], err = c.copy(text)
	return err
}

// limits returns what the trial leaves out, and the findings of `relay status` that the rows could miss.
func (v *verifier) limits(path string, text []byte) []problem.Finding {
	all := v.checker.untried(path, text)
	for _, found := range v.checker.Check(path, text) {
		if found.Level == problem.Fault || found.Code == "settings-unreadable" || found.Code == codeServerPolicy || isHookYielding(found) {
			all = append(all, found)
		}
	}
	if !v.hasReplyHook {
		all = append(all, problem.Finding{
			Cause: "Without the reply hook, nothing stops a glob in a reply, which sends the names of files.",
			Hint:  "`relay init --reply-hook` adds the hook, unless the probe is external.",
		})
	}
	return all
}

func readLoginSettings(path string) ([]byte, error) {
	text, err := readSettingsFile(path)
	switch {
	case disk.IsAbsent(err):
		err = problem.New(path, err, "Run `relay init --yes`.")
	case err != nil && problem.From(err).Hint == "":
		err = problem.New(path, err, "Claude Code cannot use it either. Mend it, then run the command again.")
	}
	return text, err
}

func (v *verifier) runTool(ctx context.Context, trial *verify.Trial) error {
	claude := Offline{
		Program: trial.Program, Home: trial.Home, WorkDir: trial.WorkDir, TempDir: trial.Root, ModelURL: trial.ModelURL,
		// Managed settings cannot be left out, and must not send the session to a real model.
		ExtraEnv: append(trial.Env(), "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1"),
	}
	// The copies are harmless by themselves. The flags are a second line of defence.
	flags := []string{"--strict-mcp-config"}
	if !v.hasReplyHook { // safe mode runs no hook, so it is only for a setup that needs none
		flags = append(flags, "--safe-mode")
	}
	denials, err := claude.Run(ctx, flags...)
	trial.RefusedCalls = map[string]bool{} // never nil: after a run with no report, no call is known to be refused
	maps.Copy(trial.RefusedCalls, denials)
	return err
}

// refusals count any failed call as a prompt, until Claude Code lists the calls that it refused when it ends.
var refusals = verify.Refusals{MarkedFailed: true, Wordings: []verify.Wording{
	verify.Saying(verify.Denied, "has been denied"),
	{Means: verify.Asks},
}}
