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

const (
	maxRules = 8 << 20

	// rootMarker makes all of the scratch project one trusted project. Only the folders that Codex
	// reads in the person's are copied into it.
	rootMarker = ".project-root"
)

// copySetup copies the rules and settings of the person and of their project. Codex reads an
// administrator's by itself.
func copySetup(scratch proof.Scratch, setup diagnose.Setup) error {
	for _, folder := range setup.ProjectFolders() {
		if err := copyFolder(scratch, folder, scratch.InProject(folder), toml.Marshal); err != nil {
			return err
		}
	}
	if err := scratch.Write(scratch.InProject(rootMarker), nil); err != nil {
		return err
	}
	return copyFolder(scratch, setup.Folder, filepath.Join(scratch.Home, ".codex"), func(settings any) ([]byte, error) {
		text, err := toml.Marshal(settings)
		if err != nil {
			return nil, err
		}
		trusted := map[string]string{"trust_level": "trusted"}
		kept := map[string]any{
			"project_root_markers": []string{rootMarker},
			"projects":             map[string]any{scratch.InProject(""): trusted, scratch.WorkDir: trusted},
		}
		if err := toml.Unmarshal(text, &kept); err != nil {
			return nil, err
		}
		return offline.Config(scratch.ModelURL, kept)
	})
}

func copyFolder(scratch proof.Scratch, from, to string, encode func(settings any) ([]byte, error)) error {
	for _, path := range diagnose.RuleFiles(from) {
		text, err := disk.ReadFile(path, maxRules)
		if err != nil {
			return problem.New(path, err, "Make it a file that you can read, then run the command again.")
		}
		text = bytes.ReplaceAll(text, inString(scratch.Installed.Socket), inString(scratch.Moved.Socket))
		if err := scratch.Write(filepath.Join(to, "rules", filepath.Base(path)), text); err != nil {
			return err
		}
	}
	text, err := encode(movedSettings(scratch, from))
	if err != nil {
		return err
	}
	return scratch.Write(filepath.Join(to, "config.toml"), text)
}

// inString returns a path as it stands between a rule's quotes.
func inString(path string) []byte {
	quoted := strconv.Quote(path)
	return []byte(quoted[1 : len(quoted)-1])
}

// movedSettings keeps only the model and what shapes the sandbox, so that no hook, server or
// program of the person's runs.
func movedSettings(scratch proof.Scratch, folder string) diagnose.Settings {
	settings := diagnose.ReadSettings(folder)
	settings.Features.Daemon = nil
	settings.Projects = nil
	settings.RootMarkers = nil
	if settings.ModelCatalog != "" {
		settings.ModelCatalog = resolve(scratch, folder, settings.ModelCatalog)
	}
	if settings.Features.NetworkProxy != nil {
		settings.Features.NetworkProxy = moveSockets(scratch, settings.Proxy())
	}
	for name, profile := range settings.Profiles {
		profile.Filesystem = moveInside(scratch, profile.Filesystem)
		profile.Network = moveSockets(scratch, profile.Network)
		settings.Profiles[name] = profile
	}
	return settings
}

// resolve makes a path in a folder's config.toml absolute.
func resolve(scratch proof.Scratch, folder, path string) string {
	h := scratch.Host
	h.WorkDir = folder
	return h.Abs(path)
}

// moveSockets leaves only the stand-in in a list of sockets, and only if the relay's was there.
func moveSockets(scratch proof.Scratch, network diagnose.Network) diagnose.Network {
	listed := network.Lists(scratch.Installed.Socket)
	network.Sockets = nil
	if listed {
		network.Sockets = map[string]string{scratch.Moved.Socket: "allow"}
	}
	return network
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
