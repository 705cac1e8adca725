package verify

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/codex/offline"
)

const (
	maxRules = 8 << 20

	tempHint = "Set TMPDIR to a folder that you can write to, with a short and plain path."
)

// scratch is the folder in which the commands are tried. The probe is the installed one, at its
// own path, so that rules match as they would in a session. Only the socket is another.
type scratch struct {
	root             string
	installed, moved spell.Speller
}

func newScratch(h host.Host, installed spell.Speller) (scratch, error) {
	parent := cmp.Or(h.PathFrom("TMPDIR"), "/tmp")
	root, err := os.MkdirTemp(parent, "proof")
	if err != nil {
		return scratch{}, problem.New(parent, err, tempHint)
	}
	moved := spell.Speller{Probe: installed.Probe, Socket: filepath.Join(root, "stand-in.sock")}
	return scratch{root, installed, moved}, nil
}

// prepare makes a home with copies of a Codex folder's rules and sandbox settings.
func (s scratch) prepare(folder, modelURL string) (offline.Codex, error) {
	codex := offline.Codex{
		Home: filepath.Join(s.root, "home"), WorkDir: filepath.Join(s.root, "work"), TempDir: filepath.Join(s.root, "tmp"),
		// A stray web request ends at the scripted model, which refuses it.
		ExtraEnv: []string{"HTTPS_PROXY=" + modelURL, "NO_PROXY=127.0.0.1", "GIT_ALLOW_PROTOCOL=file"},
	}
	copied := filepath.Join(codex.Home, ".codex")
	for _, dir := range []string{filepath.Join(copied, "rules"), codex.WorkDir, codex.TempDir} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return codex, problem.New(dir, err, tempHint)
		}
	}
	config, err := s.config(diagnose.ReadSettings(folder), modelURL, codex.WorkDir)
	if err != nil {
		return codex, err
	}
	files := map[string][]byte{"config.toml": config}
	for _, path := range diagnose.RuleFiles(folder) {
		text, err := disk.ReadFile(path, maxRules)
		if err != nil {
			return codex, problem.New(path, err, "Make it a file that you can read, then run the command again.")
		}
		files["rules/"+filepath.Base(path)] = bytes.ReplaceAll(text, inString(s.installed.Socket), inString(s.moved.Socket))
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(copied, name), text, 0o600); err != nil {
			return codex, problem.New(copied, err, tempHint)
		}
	}
	return codex, nil
}

// inString returns a path as it stands between a rule's quotes.
func inString(path string) []byte {
	quoted := strconv.Quote(path)
	return []byte(quoted[1 : len(quoted)-1])
}

// config keeps only what shapes the sandbox, so that no hook, server or program of the person's runs.
func (s scratch) config(settings diagnose.Settings, modelURL, workDir string) ([]byte, error) {
	settings.Features.NetworkProxy = settings.UsesProxy()
	settings.Features.Daemon = nil
	for name, profile := range settings.Profiles {
		profile.Filesystem = s.moveInside(profile.Filesystem)
		settings.Profiles[name] = profile
	}
	settings.Projects = nil
	text, err := toml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	kept := map[string]any{"projects": map[string]any{workDir: map[string]string{"trust_level": "trusted"}}}
	if err := toml.Unmarshal(text, &kept); err != nil {
		return nil, err
	}
	return offline.Config(modelURL, kept)
}

// moveInside puts a profile's absolute paths under the scratch folder, since the sandbox makes
// placeholder files at some of them.
func (s scratch) moveInside(filesystem map[string]any) map[string]any {
	moved := map[string]any{}
	for path, access := range filesystem {
		if filepath.IsAbs(path) && access != "read" {
			path = filepath.Join(s.root, "elsewhere", filepath.Clean(path))
			// Codex now and then crashes on its own placeholder for a path that is absent.
			_ = os.MkdirAll(path, 0o700) // without it, Codex makes the placeholder
		}
		moved[path] = access
	}
	return moved
}
