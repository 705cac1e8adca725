package verify

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/codex/offline"
)

const maxRules = 8 << 20

// copySetup gives the scratch home copies of a Codex folder's rules and sandbox settings.
func copySetup(scratch proof.Scratch, setup diagnose.Setup) error {
	copied := filepath.Join(scratch.Home, ".codex")
	for _, path := range diagnose.RuleFiles(setup.Folder) {
		text, err := disk.ReadFile(path, maxRules)
		if err != nil {
			return problem.New(path, err, "Make it a file that you can read, then run the command again.")
		}
		text = bytes.ReplaceAll(text, inString(scratch.Installed.Socket), inString(scratch.Moved.Socket))
		if err := scratch.Write(filepath.Join(copied, "rules", filepath.Base(path)), text); err != nil {
			return err
		}
	}
	text, err := config(scratch, diagnose.ReadSettings(setup.Folder))
	if err != nil {
		return err
	}
	return scratch.Write(filepath.Join(copied, "config.toml"), text)
}

// inString returns a path as it stands between a rule's quotes.
func inString(path string) []byte {
	quoted := strconv.Quote(path)
	return []byte(quoted[1 : len(quoted)-1])
}

// config keeps only what shapes the sandbox, so that no hook, server or program of the person's runs.
func config(scratch proof.Scratch, settings diagnose.Settings) ([]byte, error) {
	settings.Features.NetworkProxy = settings.UsesProxy()
	settings.Features.Daemon = nil
	for name, profile := range settings.Profiles {
		profile.Filesystem = moveInside(scratch, profile.Filesystem)
		settings.Profiles[name] = profile
	}
	settings.Projects = nil
	text, err := toml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	kept := map[string]any{"projects": map[string]any{scratch.WorkDir: map[string]string{"trust_level": "trusted"}}}
	if err := toml.Unmarshal(text, &kept); err != nil {
		return nil, err
	}
	return offline.Config(scratch.ModelURL, kept)
}

// moveInside puts a profile's absolute paths under the scratch folder, since the sandbox makes
// placeholder files at some of them.
func moveInside(scratch proof.Scratch, filesystem map[string]any) map[string]any {
	moved := map[string]any{}
	for path, access := range filesystem {
		if filepath.IsAbs(path) && access != "read" {
			path = filepath.Join(scratch.Root, "elsewhere", filepath.Clean(path))
			// Codex now and then crashes on its own placeholder for a path that is absent.
			_ = os.MkdirAll(path, 0o700) // without it, Codex makes the placeholder
		}
		moved[path] = access
	}
	return moved
}
