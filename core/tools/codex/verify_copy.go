package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/verify"
)

// rootMarker is a file at the top of the scratch project, which makes Codex take all below it for one
// trusted project. Only the folders that Codex would read in the person's project are copied there.
const rootMarker = ".project-root"

// copySetup copies the rules and settings of the person and of their project. Codex reads an
// administrator's by itself.
func copySetup(trial *verify.Trial, layers []configFile) error {
	own := movedSettings(trial.Scratch, layers[0])
	own.RootMarkers = &[]string{rootMarker}
	own.Projects = map[string]projectTrust{trial.InProject(""): {Trust: "trusted"}, trial.WorkDir: {Trust: "trusted"}}
	trial.Files[trial.InProject(rootMarker)] = nil
	config, err := OfflineConfig(trial.ModelURL, own)
	if err != nil {
		return err
	}
	if err := copyFolder(trial, trial.Folder, filepath.Join(trial.Home, ".codex"), config); err != nil {
		return err
	}
	for _, project := range layers[1:] {
		config, err := toml.Marshal(movedSettings(trial.Scratch, project))
		if err != nil {
			return err
		}
		if err := copyFolder(trial, project.Folder, trial.InProject(project.Folder), config); err != nil {
			return err
		}
	}
	return nil
}

// copyFolder copies the rules in one of Codex's folders, writes config as its config.toml, and adds a limit
// for any hooks, which are not copied.
func copyFolder(trial *verify.Trial, from, to string, config []byte) error {
	trial.Files[filepath.Join(to, "config.toml")] = config
	for _, path := range ruleFiles(from) {
		text, err := disk.ReadFile(path, maxFileSize)
		if err != nil {
			return problem.New(path, err, "Make it a file that you can read, then run the command again.")
		}
		trial.Files[filepath.Join(to, "rules", filepath.Base(path))] = bytes.ReplaceAll(text, escapedForRule(trial.Installed.Socket), escapedForRule(trial.Moved.Socket))
	}
	for _, path := range []string{filepath.Join(from, "hooks.json"), filepath.Join(from, "config.toml")} {
		text, _ := disk.ReadFile(path, maxFileSize) // Codex runs no hook from a file that cannot be read
		if bytes.Contains(text, []byte("PreToolUse")) || bytes.Contains(text, []byte("PermissionRequest")) {
			trial.Limits.Untried(path, "Your hooks were not run, and may change or stop a command.")
		}
	}
	return nil
}

// escapedForRule returns a path as it stands between a rule's quotes.
func escapedForRule(path string) []byte {
	quoted := strconv.Quote(path)
	return []byte(quoted[1 : len(quoted)-1])
}

// movedSettings keeps only the model and what shapes the sandbox, so that no hook, server or
// program of the person's runs.
func movedSettings(scratch verify.Scratch, layer configFile) configKeys {
	settings := layer.configKeys
	settings.Features.Daemon = nil
	settings.Projects = nil
	settings.RootMarkers = nil
	if settings.ModelCatalog != "" {
		scratch.Host.WorkDir = layer.Folder // which a relative path starts from
		settings.ModelCatalog = scratch.Host.Abs(settings.ModelCatalog)
	}
	if settings.Features.NetworkProxy != nil {
		settings.Features.NetworkProxy = moveSockets(scratch, settings.proxy())
	}
	for name, profile := range settings.Profiles {
		profile.Filesystem = moveIntoScratch(scratch, profile.Filesystem)
		profile.Network = moveSockets(scratch, profile.Network)
		settings.Profiles[name] = profile
	}
	return settings
}

// moveSockets leaves only the stand-in in a list of sockets, and only if the relay's was there.
func moveSockets(scratch verify.Scratch, network networkKeys) networkKeys {
	listed := network.allowsSocket(scratch.Installed.Socket)
	network.Sockets = nil
	if listed {
		network.Sockets = map[string]string{scratch.Moved.Socket: "allow"}
	}
	return network
}

// moveIntoScratch puts a profile's absolute paths under the scratch folder, since the sandbox makes
// placeholder files at some of them.
func moveIntoScratch(scratch verify.Scratch, filesystem map[string]any) map[string]any {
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
