package qwen

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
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

// HeadlessArgs run one turn that refuses every prompt. Without a rule that names the shell so,
// here for a command that does nothing, such a run would have no shell.
var HeadlessArgs = []string{"--prompt", "go", "--allowed-tools", "run_shell_command(true)"}

// copiedKeys decide what runs.
var copiedKeys = []string{
	"permissions", "disableAllHooks", "tools.approvalMode", "tools.allowed", "tools.exclude", "tools.core", "tools.disabled",
}

// untriedKeys could change a row, and would run the person's own programs or need their answer.
var untriedKeys = []string{"hooks.PreToolUse", "hooks.PermissionRequest", "tools.sandbox", "security.folderTrust.enabled"}

// Prove implements tool.Prover.
func (t Tool) Prove(ctx context.Context, env tool.Env, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	installed := plain(env.Speller(env.Recorded))
	prover := proof.Prover{
		ID: ID, Title: title, Command: t.About.Program, Release: title + " 0.24.4 or later",
		Installed: installed, Held: proof.Asks, Model: model.StartChat,
		Cases:  func(s spell.Speller) []proof.Case { return slices.Insert(proof.Cases(s), 0, proof.Control) },
		LookAt: "Look through the permissions in .qwen/settings.json, yours and the project's, and run `relay status`.",
		Open: func(folder string) (proof.Session, error) {
			manifest := t.Copies(env, env.Recorded, folder)[0]
			own := loadSettings(env.Host, folder)
			guarded := hasGuard(env.Host, installed, manifest.Text) && !disablesExtension(folder)
			return proof.Session{
				Play:  func(ctx context.Context, scratch proof.Scratch) error { return play(ctx, scratch, own, guarded) },
				Judge: judge,
				Limits: func() []finding.Finding {
					return append(diagnose(env.Host, installed, folder, manifest), own.untried()...)
				},
			}, own.err()
		},
	}
	return prover.Prove(ctx, env.Host, t.FoldersToProve(env), run, progress)
}

func play(ctx context.Context, scratch proof.Scratch, own settings, guarded bool) error {
	folder := filepath.Join(scratch.Home, ".qwen")
	systemFolder := filepath.Join(scratch.Home, "system")
	places := []string{
		systemDefaults: filepath.Join(systemFolder, "system-defaults.json"),
		user:           filepath.Join(folder, "settings.json"),
		project:        filepath.Join(scratch.WorkDir, ".qwen", "settings.json"),
		system:         filepath.Join(systemFolder, "settings.json"),
	}
	files := map[string]string{places[user]: OfflineSettings}
	for _, file := range own {
		copied, err := file.copyFor(scratch)
		if err != nil {
			return err
		}
		files[places[file.scope]] = copied
	}
	if guarded {
		files[filepath.Join(folder, manifestName)] = encode(guardOnly(scratch.Moved))
	}
	for path, text := range files {
		if err := scratch.Write(path, []byte(text)); err != nil {
			return err
		}
	}
	_, err := scratch.Run(ctx, OfflineEnv(scratch.ModelURL, systemFolder), HeadlessArgs...)
	return err
}

// copyFor returns the keys that decide what runs, with the stand-in's paths in their rules.
func (f settingsFile) copyFor(scratch proof.Scratch) (copied string, err error) {
	var swaps []string
	for _, path := range [][2]string{{scratch.Installed.Socket, scratch.Moved.Socket}, {scratch.Installed.Probe, scratch.Moved.Probe}} {
		swaps = append(swaps, strings.Trim(encode(scratch.Installed.Written(path[0])), `"`), strings.Trim(encode(path[1]), `"`))
	}
	copied = OfflineSettings
	for _, key := range copiedKeys {
		value := f.get(key)
		if !value.Exists() {
			continue
		}
		if copied, err = sjson.SetRaw(copied, key, strings.NewReplacer(swaps...).Replace(encode(value.Value()))); err != nil {
			return "", err
		}
	}
	return copied, nil
}

func (all settings) err() error {
	for _, file := range all {
		if file.err != nil {
			return file.err
		}
	}
	return nil
}

func (all settings) untried() (limits []finding.Finding) {
	for _, key := range untriedKeys {
		if value, path := all.setting(key); value.Exists() && value.Raw != "false" {
			limits = append(limits, finding.Finding{Path: path, Cause: key + " was not tried, and could change a row."})
		}
	}
	return limits
}

func judge(result model.Result) proof.Verdict {
	says := func(words string) bool { return strings.Contains(result.Output, words) }
	switch {
	case strings.HasPrefix(result.Output, "Command: "):
		return proof.Failed
	case says("denied by permission rules"), says("deny rule"):
		return proof.Denied
	case says("cannot prompt"), says("Agent Relay"), says("approval"):
		return proof.Asks
	}
	return proof.Failed
}
