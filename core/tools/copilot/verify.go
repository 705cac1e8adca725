package copilot

import (
	"errors"
	"path/filepath"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

var _ verify.Tool = Tool{}

// Verifier implements verify.Tool.
func (t Tool) Verifier(env tool.Env) verify.Verifier {
	return verify.Verifier{
		MinVersion: "1.0.102", Folders: t.FoldersToVerify(env),
		Installed: env.Recorded.Speller(), Withheld: verify.Asks, Model: model.StartChat,
		Cases: verify.Cases, Refusals: refusals,
		Prepare:      func(trial *verify.Trial) error { return t.prepare(env, trial) },
		FallbackHint: "Run `relay status`, and ask whether your organization sets permissions for Copilot.",
	}
}

// OfflineEnv makes Copilot use a scripted model, with no account and no network.
func OfflineEnv(modelURL string) []string {
	return []string{
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=scripted",
		"COPILOT_PROVIDER_MAX_PROMPT_TOKENS=2000000", // a script cannot follow a compacted conversation
	}
}

// copiedKeys are the settings that decide whether the extension loads.
var copiedKeys = []string{"enabledFeatureFlags", "experimental", "extensions"}

func (t Tool) prepare(env tool.Env, trial *verify.Trial) error {
	home := filepath.Join(trial.Home, ".copilot")
	for _, file := range t.Files {
		// The trial writes our file afresh, which says nothing of a file that the person has edited.
		if found := file.Inspect(env, t.Info(), env.Recorded, trial.Folder, nil); !found.Current() {
			return problem.New(found.Path, errors.New("it is not as setup writes it"), "Run `relay status`, which says how to mend it.")
		}
		trial.Files[filepath.Join(home, file.Name)] = file.Text(trial.Moved)
	}
	theirs := settingsIn(filepath.Join(trial.Folder, settingsName))
	trial.Files[filepath.Join(home, settingsName)] = verify.CopyKeys("{}", theirs, copiedKeys)
	if theirs.Get("defaultPermissionMode").Str == allowAllMode { // Copilot applies it only to an interactive session, which the trial is not
		trial.NeverAsks = problem.Finding{Path: filepath.Join(trial.Folder, settingsName), Cause: "defaultPermissionMode is " + allowAllMode + "."}
	}
	trial.Variables = OfflineEnv(trial.ModelURL)
	trial.Args = []string{"-p", "go"}
	trial.Limits = untried(trial.Host, trial.Installed.Probe, trial.Folder)
	return nil
}

var refusals = verify.Refusals{Wordings: []verify.Wording{
	verify.Saying(verify.Asks, "no interactive user response"),
	verify.Saying(verify.Denied, "denied due to the following rules"),
}}
