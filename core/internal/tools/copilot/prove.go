package copilot

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tool"
)

var _ tool.Prover = Tool{}

// Prove implements tool.Prover.
func (t Tool) Prove(ctx context.Context, env tool.Env, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	prover := proof.Prover{
		ID: ID, Title: t.About.Title, Command: t.About.Program, Release: "Copilot CLI 1.0.102 or later",
		Installed: env.Recorded.Speller(), Cases: proof.Cases, Held: proof.Asks, Model: model.StartChat, Polls: true,
		LookAt: "Run `relay status`, and ask whether your organization sets permissions for Copilot.",
		Open: func(folder string) (proof.Session, error) {
			return proof.Session{
				Play:   func(ctx context.Context, scratch proof.Scratch) error { return t.play(ctx, scratch, folder) },
				Judge:  judge,
				Limits: func() []finding.Finding { return untried(env, folder) },
			}, t.requireCurrentFiles(env, folder)
		},
	}
	return prover.Prove(ctx, env.Host, t.FoldersToProve(env), run, progress)
}

// requireCurrentFiles makes sure that the files which play writes stand for the person's.
func (t Tool) requireCurrentFiles(env tool.Env, folder string) error {
	for _, file := range t.Files {
		if found := file.Inspect(env, t.Info(), env.Recorded, folder, nil); !found.Current() {
			return problem.New(found.Path, errors.New("it is not as setup writes it"), "Run `relay status`, which says how to mend it.")
		}
	}
	return nil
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

func (t Tool) play(ctx context.Context, scratch proof.Scratch, folder string) error {
	theirs := read(filepath.Join(folder, settingsName))
	copied := map[string]any{}
	for _, key := range copiedKeys {
		if value := gjson.GetBytes(theirs, key); value.Exists() {
			copied[key] = value.Value()
		}
	}
	settings, err := json.Marshal(copied)
	if err != nil {
		return err
	}
	files := map[string][]byte{settingsName: settings}
	for _, file := range t.Files {
		files[file.Name] = file.Text(scratch.Moved)
	}
	for name, text := range files {
		if err := scratch.Write(filepath.Join(scratch.Home, ".copilot", name), text); err != nil {
			return err
		}
	}
	_, err = scratch.Run(ctx, OfflineEnv(scratch.ModelURL), "-p", "go")
	return err
}

func judge(result model.Result) proof.Verdict {
	switch {
	case strings.Contains(result.Output, "no interactive user response"):
		return proof.Asks
	case strings.Contains(result.Output, "denied due to the following rules"):
		return proof.Denied
	}
	return proof.Failed
}
