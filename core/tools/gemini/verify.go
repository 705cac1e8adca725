package gemini

import (
	"bytes"
	"errors"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// OfflineSettings start Gemini CLI with a key, and with no request but those for its turns.
const OfflineSettings = `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro", "disableLoopDetection": true},
"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}}`

// wouldAskRule replaces the built-in rule that asks, with one that denies in the words of wouldAsk. With
// nobody to ask, Gemini CLI would otherwise refuse a command in exactly the words of a deny rule.
const (
	wouldAsk     = "It would ask."
	wouldAskRule = "[[rule]]\ntoolName = \"" + shellTool + "\"\ndecision = \"deny\"\npriority = 0\ndenyMessage = \"" + wouldAsk + "\"\n"
)

// Both lists hold settings that decide what runs. The copiedKeys start no program, so the trial keeps them.
// The untriedKeys cannot be copied, and each one that is set is a limit.
var (
	copiedKeys = []string{
		"tools.allowed", "tools.core", "tools.exclude", "tools.confirmationRequired", "general.defaultApprovalMode",
		"general.plan.enabled", "hooksConfig", "admin.extensions", "security.allowedExtensions",
	}
	untriedKeys = []string{"policyPaths", "adminPolicyPaths", "hooks.BeforeTool", "tools.sandbox", "security.toolSandboxing"}
)

// Verifier implements verify.Tool.
func (t Tool) Verifier(env tool.Env) verify.Verifier {
	return verify.Verifier{
		MinVersion: "0.72.0", Folders: t.FoldersToVerify(env),
		Installed: respell(env.Host, env.Recorded.Speller()), StandInProbe: true, Withheld: verify.Asks, Model: model.StartGemini,
		Cases: verify.Cases, Prepare: prepare, Refusals: refusals,
		FallbackHint: "Look through Gemini CLI's policies folder and the tools section of its settings, and run `relay status`.",
	}
}

func prepare(trial *verify.Trial) error {
	trial.Limits = checkFolder(trial.Host, trial.Installed, trial.Folder)
	home := filepath.Join(trial.Home, ".gemini")
	system := filepath.Join(trial.Root, "system")
	own := settingsFilesOf(trial.Host, trial.Folder)
	trial.Files = map[string][]byte{
		filepath.Join(trial.Root, ".env"):                        nil, // or Gemini CLI would load a .env from a folder above
		filepath.Join(home, extension, "policies/ask.toml"):      []byte(wouldAskRule),
		filepath.Join(system, "system-defaults.json"):            copySettings(trial, own.defaults, "{}"),
		filepath.Join(home, "settings.json"):                     copySettings(trial, own.user, OfflineSettings),
		filepath.Join(trial.WorkDir, ".gemini", "settings.json"): copySettings(trial, own.project, "{}"),
		filepath.Join(system, "settings.json"):                   copySettings(trial, own.system, "{}"),
	}
	noteOtherExtensions(trial)
	for _, path := range disk.List(filepath.Join(trial.Folder, "policies")) {
		if filepath.Ext(path) == ".toml" {
			trial.Files[filepath.Join(home, "policies", filepath.Base(path))] = copyPolicy(trial, path)
		}
	}
	for _, file := range files {
		// The trial writes our file afresh, which says nothing of a file that the person has edited.
		path := filepath.Join(trial.Folder, file.Name)
		if text, err := disk.ReadFile(path, ownfile.MaxSize); err != nil || !bytes.Equal(text, file.Text(trial.Installed)) {
			return problem.New(path, errors.New("the "+file.Noun+" is not as setup writes it"), "Run `relay status`.")
		}
		trial.Files[filepath.Join(home, file.Name)] = file.Text(trial.Moved)
	}
	trial.Variables = []string{
		"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + trial.ModelURL, "GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + filepath.Join(system, "settings.json"), "GEMINI_CLI_NO_RELAUNCH=1",
	}
	trial.Args = []string{"--prompt", "go"}
	return nil
}

// noteOtherExtensions adds a limit for each policy and hook of another extension, since the trial loads
// only ours.
func noteOtherExtensions(trial *verify.Trial) {
	for _, other := range disk.List(filepath.Join(trial.Folder, "extensions")) {
		if other == filepath.Join(trial.Folder, extension) {
			continue
		}
		paths := disk.List(filepath.Join(other, "policies"))
		if hooks := filepath.Join(other, "hooks", "hooks.json"); tool.LenientJSON.Read(hooks).Get("hooks.BeforeTool").Exists() {
			paths = append(paths, hooks)
		}
		for _, path := range paths {
			trial.Limits.Untried(path, "This extension was not loaded, and may stop a command.")
		}
	}
}

// copySettings returns base with the copiedKeys of a settings file.
func copySettings(trial *verify.Trial, path, base string) []byte {
	settings := tool.LenientJSON.Read(path)
	if settings.Err != nil && !disk.IsAbsent(settings.Err) {
		trial.Limits.Untried(path, "It could not be read as JSON, so its settings were not tried.")
		return []byte(base)
	}
	for _, key := range untriedKeys {
		if isSet(settings.Get(key)) {
			trial.Limits.Untried(path, key+" was not tried, and may stop a command.")
		}
	}
	return verify.CopyKeys(base, settings.Result, copiedKeys)
}

func copyPolicy(trial *verify.Trial, path string) []byte {
	text, err := disk.ReadFile(path, ownfile.MaxSize)
	if err != nil {
		trial.Limits.Untried(path, "It could not be read, so its rules were not tried.")
	} else if bytes.Contains(text, []byte("interactive")) {
		trial.Limits.Untried(path, "Its rules for interactive sessions were not tried.")
	}
	return text
}

var refusals = verify.Refusals{MarkedFailed: true, Wordings: []verify.Wording{
	verify.Saying(verify.Asks, wouldAsk),
	verify.Saying(verify.Denied, "denied by policy"),
}}
