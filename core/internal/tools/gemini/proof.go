package gemini

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

// OfflineSettings start Gemini CLI with a key, and with no request but those for its turns. Its
// interactive shell is off, because on a busy machine that loses the end of a command's output.
const OfflineSettings = `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro", "disableLoopDetection": true},
"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "tools": {"shell": {"enableInteractiveShell": false}}}`

// wouldAsk is said by a rule in place of the built-in one that asks. With nobody to ask, Gemini
// CLI would refuse a command in the very words of a deny rule.
const (
	wouldAsk     = "It would ask."
	wouldAskRule = "[[rule]]\ntoolName = \"" + shellTool + "\"\ndecision = \"deny\"\npriority = 0\ndenyMessage = \"" + wouldAsk + "\"\n"
)

// copiedKeys decide what runs, and run nothing themselves. So do untriedKeys, which a copy cannot hold.
var (
	copiedKeys = []string{
		"tools.allowed", "tools.core", "tools.exclude", "tools.confirmationRequired", "general.defaultApprovalMode",
		"hooksConfig", "admin.extensions", "security.allowedExtensions",
	}
	untriedKeys = []string{"policyPaths", "adminPolicyPaths", "hooks.BeforeTool", "tools.sandbox", "security.toolSandboxing"}
)

// Prove implements tool.Prover.
func (t Tool) Prove(ctx context.Context, env tool.Env, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	installed := spelling(env.Host, env.Recorded.Speller())
	prover := proof.Prover{
		ID: ID, Title: t.About.Title, Command: t.About.Program, Release: "Gemini CLI 0.72.0 or later",
		Installed: installed, StandInProbe: true, Held: proof.Asks, Model: model.StartGemini,
		Cases:  func(s spell.Speller) []proof.Case { return slices.Insert(proof.Cases(s), 0, proof.Control) },
		LookAt: "Look through Gemini CLI's policies folder and the tools section of its settings, and run `relay status`.",
		Open: func(folder string) (proof.Session, error) {
			s := &trial{folder: folder, limits: faults(env.Host, installed, folder)}
			return proof.Session{Play: s.play, Judge: judge, Limits: func() []finding.Finding { return s.limits }}, checkUnedited(folder, installed)
		},
	}
	return prover.Prove(ctx, env.Host, t.FoldersToProve(env), run, progress)
}

// checkUnedited makes sure that the files which are written for the trial stand for the person's.
func checkUnedited(folder string, installed spell.Speller) error {
	for _, file := range files {
		path := filepath.Join(folder, file.Name)
		if text, err := disk.ReadFile(path, ownfile.MaxSize); err != nil || !bytes.Equal(text, file.Text(installed)) {
			return problem.New(path, errors.New("the "+file.Noun+" is not as setup writes it"), "Run `relay status`.")
		}
	}
	return nil
}

// trial is one run of Gemini CLI, under a copy of one folder's settings.
type trial struct {
	folder string
	limits []finding.Finding
}

func (t *trial) play(ctx context.Context, scratch proof.Scratch) error {
	home := filepath.Join(scratch.Home, ".gemini")
	system := filepath.Join(scratch.Root, "system", "settings.json")
	project := filepath.Join(scratch.Host.WorkDir, ".gemini", "settings.json")
	copies := map[string][]byte{
		filepath.Join(scratch.Root, ".env"):                 nil, // or it would load one from a folder above
		filepath.Join(home, extension, "policies/ask.toml"): []byte(wouldAskRule),
		filepath.Join(home, "settings.json"):                t.copySettings(filepath.Join(t.folder, "settings.json"), OfflineSettings),
		system:                                              t.copySettings(cmp.Or(scratch.Host.PathFrom("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), systemSettings()), "{}"),
	}
	if !disk.SameFile(filepath.Dir(project), t.folder) {
		copies[scratch.InProject(project)] = t.copySettings(project, "{}")
	}
	for _, path := range disk.List(filepath.Join(t.folder, "policies")) {
		copies[filepath.Join(home, "policies", filepath.Base(path))] = t.copyPolicy(path)
	}
	for _, file := range files {
		copies[filepath.Join(home, file.Name)] = file.Text(scratch.Moved)
	}
	if enablement := filepath.Join(t.folder, "extensions", "extension-enablement.json"); strings.Contains(readSettings(enablement).Get("agent-relay").Raw, `"!`) {
		t.leaveOut(enablement, "It disables relay's extension in some folders, which was not tried.")
	}
	for path, text := range copies {
		if err := scratch.Write(path, text); err != nil {
			return err
		}
	}
	_, err := scratch.Run(ctx, []string{
		"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + scratch.ModelURL, "GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + system, "GEMINI_CLI_NO_RELAUNCH=1",
	}, "--prompt", "go")
	return err
}

func systemSettings() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/GeminiCli/settings.json"
	}
	return "/etc/gemini-cli/settings.json"
}

// copySettings returns base with the copiedKeys of a settings file.
func (t *trial) copySettings(path, base string) []byte {
	settings := readSettings(path)
	for _, key := range copiedKeys {
		if value := settings.Get(key); value.Exists() {
			base, _ = sjson.SetRaw(base, key, value.Raw) // it fails only for a bad key
		}
	}
	for _, key := range untriedKeys {
		if !slices.Contains([]string{"", "false", "null", "[]"}, settings.Get(key).Raw) {
			t.leaveOut(path, key+" was not tried, and may stop a command.")
		}
	}
	return []byte(base)
}

func (t *trial) copyPolicy(path string) []byte {
	if filepath.Ext(path) != ".toml" {
		return nil
	}
	text, err := disk.ReadFile(path, ownfile.MaxSize)
	if err != nil {
		t.leaveOut(path, "It could not be read, so its rules were not tried.")
	} else if bytes.Contains(text, []byte("interactive")) {
		t.leaveOut(path, "Its rules for interactive sessions were not tried.")
	}
	return text
}

func (t *trial) leaveOut(path, cause string) {
	t.limits = append(t.limits, finding.Finding{Path: path, Cause: cause})
}

func judge(result model.Result) proof.Verdict {
	switch {
	case result.Failed && strings.Contains(result.Output, wouldAsk):
		return proof.Asks
	case result.Failed && strings.Contains(result.Output, "denied by policy"):
		return proof.Denied
	}
	return proof.Failed
}
