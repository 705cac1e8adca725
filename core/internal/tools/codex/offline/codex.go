// Package offline starts the real Codex cut off from the person's account, home and environment,
// and plays a scripted model for it.
package offline

import (
	"cmp"
	"context"
	"maps"
	"os/exec"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/internal/proof"
)

// Codex says how to start Codex. All its folders must exist and be disposable.
type Codex struct {
	Program  string
	Home     string // holds .codex
	WorkDir  string
	TempDir  string // not above Home, or Codex cannot make its sandbox's helper
	Path     string
	ExtraEnv []string
}

// Config returns a config.toml with some settings, that points at a scripted model and keeps Codex
// from the network.
func Config(modelURL string, settings map[string]any) ([]byte, error) {
	features := map[string]any{"plugins": false}
	if given, ok := settings["features"].(map[string]any); ok {
		maps.Copy(features, given)
	}
	// The sandbox puts placeholders such as .git in each writable folder, and a kill leaves them.
	sandbox := map[string]any{"exclude_slash_tmp": true}
	if given, ok := settings["sandbox_workspace_write"].(map[string]any); ok {
		maps.Copy(sandbox, given)
	}
	config := map[string]any{
		"model_provider":              "scripted",
		"model_providers":             map[string]any{"scripted": map[string]any{"name": "Scripted", "base_url": modelURL + "/v1"}},
		"analytics":                   map[string]any{"enabled": false},
		"check_for_update_on_startup": false,
	}
	maps.Copy(config, settings)
	config["features"] = features
	config["sandbox_workspace_write"] = sandbox
	return toml.Marshal(config)
}

// Command prepares Codex, as proof.Command does.
func (c Codex) Command(ctx context.Context, args ...string) *exec.Cmd {
	env := []string{"HOME=" + c.Home, "PATH=" + cmp.Or(c.Path, "/usr/bin:/bin"), "TMPDIR=" + c.TempDir}
	return proof.Command(ctx, c.WorkDir, append(env, c.ExtraEnv...), c.Program, args...)
}

// Run plays the model's script to its end, with no daemon and nobody to answer a prompt.
func (c Codex) Run(ctx context.Context) error {
	_, err := proof.Output(ctx, c.Command(ctx, "exec", "--skip-git-repo-check", "go"))
	return err
}
