package qwen

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// OfflineSettings have Qwen Code use the model that OfflineEnv names, and make no other request.
const OfflineSettings = `{"security":{"auth":{"selectedType":"openai"}},"ui":{"enableFollowupSuggestions":false},` +
	`"memory":{"enableManagedAutoMemory":false,"enableManagedAutoDream":false},"tools":{"useRipgrep":false},` +
	`"general":{"enableAutoUpdate":false},"privacy":{"usageStatisticsEnabled":false}}`

// OfflineEnv points Qwen Code at a scripted model, and at system settings in a scratch folder.
func OfflineEnv(modelURL, systemFolder string) []string {
	return []string{
		"OPENAI_API_KEY=dummy", "OPENAI_MODEL=scripted", "OPENAI_BASE_URL=" + modelURL + "/v1",
		"QWEN_CODE_SYSTEM_SETTINGS_PATH=" + filepath.Join(systemFolder, "settings.json"),
	}
}

// PlayTurn runs one turn in which every prompt that no hook answers is refused. It does not use --prompt,
// with which Qwen Code refuses before it asks a hook. In stream-json mode Qwen Code asks the hooks first
// and then the program that drives it, which here has closed its input.
func PlayTurn(ctx context.Context, dir string, env []string, program string, args ...string) error {
	cmd := verify.Command(ctx, dir, env, program, append([]string{"--input-format", "stream-json", "--output-format", "stream-json"}, args...)...)
	cmd.Stdin = strings.NewReader(`{"type":"control_request","request_id":"1","request":{"subtype":"initialize"}}` + "\n" +
		`{"type":"user","session_id":"","parent_tool_use_id":null,"message":{"role":"user","content":"go"}}` + "\n")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", err, verify.Excerpt(stderr.String())))
	}
	return nil
}

// copiedKeys are the settings that decide what runs, and that the trial keeps.
var copiedKeys = []string{
	"permissions", "disableAllHooks", "tools.approvalMode", "tools.allowed", "tools.exclude", "tools.core", "tools.disabled",
}

// untriedKeys could change a row, and would run the person's own programs or need their answer.
var untriedKeys = []string{"hooks.PreToolUse", "hooks.PermissionRequest", "security.folderTrust.enabled"}

// Verifier implements verify.Tool.
func (t Tool) Verifier(env tool.Env) verify.Verifier {
	return verify.Verifier{
		MinVersion: "0.24.4", Folders: t.FoldersToVerify(env),
		Installed: respell(env.Speller(env.Recorded)), Withheld: verify.Asks, Model: model.StartChat,
		Cases: verify.Cases, Refusals: refusals,
		Prepare: func(trial *verify.Trial) error { return prepare(trial, t.FilesIn(env, env.Recorded, trial.Folder)[0]) },
		RunTool: func(ctx context.Context, trial *verify.Trial) error {
			return PlayTurn(ctx, trial.WorkDir, append(trial.Env(), trial.Variables...), trial.Program)
		},
		FallbackHint: "Look through the permissions in .qwen/settings.json, yours and the project's, and run `relay status`.",
	}
}

func prepare(trial *verify.Trial, manifest ownfile.OnDisk) error {
	folder := filepath.Join(trial.Home, ".qwen")
	systemFolder := filepath.Join(trial.Home, "system")
	places := map[tool.Scope]string{
		tool.SystemDefaults: filepath.Join(systemFolder, "system-defaults.json"),
		tool.User:           filepath.Join(folder, "settings.json"),
		tool.Project:        filepath.Join(trial.WorkDir, ".qwen", "settings.json"),
		tool.Managed:        filepath.Join(systemFolder, "settings.json"),
	}
	trial.Limits = checkFolder(trial.Host, trial.Installed, trial.Folder, manifest)
	trial.Files[places[tool.User]] = []byte(OfflineSettings)
	own := readSettings(trial.Host, trial.Folder)
	for _, file := range own {
		if file.Err != nil {
			return file.Err
		}
		trial.Files[places[file.Scope]] = verify.CopyKeys(OfflineSettings, movedTo(file, trial.Scratch), copiedKeys)
		trial.NoteUnmoved(file.Path, shellPatterns(file))
	}
	if hasReplyHook(manifest.Text) && !disablesExtension(trial.Folder) {
		trial.Files[filepath.Join(folder, manifestName)] = []byte(edit.EncodeJSON(replyHookOnly(trial.Moved)))
	}
	for _, key := range untriedKeys {
		if value := own.Strongest(key); value.Exists() && value.Raw != "false" {
			trial.Limits.Untried(value.Path, key+" was not tried, and could change a row.")
		}
	}
	if !manifest.Current() {
		trial.Limits.Untried(manifest.Path, "It is not as setup writes it, so the hooks that were tried may not be yours.")
	}
	for _, path := range otherExtensionsHooking(trial.Folder, beforeTool, beforePrompt) {
		trial.Limits.Untried(path, "This extension was not loaded, and may allow or stop a command.")
	}
	trial.Variables = OfflineEnv(trial.ModelURL, systemFolder)
	return nil
}

// shellPatterns returns the patterns of the file's shell rules, each as the start of a command.
func shellPatterns(file tool.Layer) (patterns []string) {
	for _, key := range []string{allowRules, askRules, denyRules, legacyAllowRules, legacyDenyRules} {
		for _, rule := range listIn(file, key) {
			if pattern, aboutShell := shellPattern(rule); aboutShell {
				patterns = append(patterns, strings.TrimSuffix(pattern, ":*"))
			}
		}
	}
	return patterns
}

// movedTo returns the settings with the stand-in's paths in their rules.
func movedTo(file tool.Layer, scratch verify.Scratch) gjson.Result {
	from, to := scratch.Installed, scratch.Moved
	inString := func(path string) string { return strings.Trim(edit.EncodeJSON(path), `"`) }
	move := strings.NewReplacer(inString(from.Written(from.Socket)), inString(to.Socket), inString(from.Written(from.Probe)), inString(to.Probe))
	return gjson.Parse(move.Replace(file.Raw))
}

var refusals = verify.Refusals{Wordings: []verify.Wording{
	{Means: verify.Failed, Prefix: "Command: "}, // the command ran, and the rest is its own output
	verify.Saying(verify.Denied, "denied by permission rules"),
	verify.Saying(verify.Denied, "deny rule"),
	verify.Saying(verify.Asks, "Input closed"),
}}
