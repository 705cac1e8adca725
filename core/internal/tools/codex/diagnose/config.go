package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
)

// layer is one config.toml.
type layer struct {
	Settings
	path string
}

// config is every file that a session started in the project would read, but for the rules files.
type config struct {
	folders        []string // the system's, the person's and the trusted project's
	layers         []layer  // weakest first
	requiredRules  []rules.Rule
	requiredDenial string // the file in which an administrator denies reading a path
	findings       []finding.Finding
}

// ReadSettings returns the settings in a Codex folder, as far as they can be read.
func ReadSettings(folder string) Settings {
	var c config
	c.addFolder(folder)
	return c.layers[0].Settings
}

func (s Setup) readConfig() config {
	var c config
	c.addFolder(s.systemFolder())
	c.addFolder(s.Folder)
	for _, dir := range c.trustedFolders(s.Host.WorkDir) {
		if folder := filepath.Join(dir, ".codex"); !sameFolder(folder, s.Folder) {
			c.addFolder(folder)
		}
	}
	c.addRequirements(filepath.Join(s.systemFolder(), "requirements.toml"))
	return c
}

func (c *config) addFolder(folder string) {
	next := layer{path: filepath.Join(folder, "config.toml")}
	c.decode(next.path, &next.Settings)
	c.folders = append(c.folders, folder)
	c.layers = append(c.layers, next)
}

func (c *config) addRequirements(path string) {
	var required requirements
	c.decode(path, &required)
	if len(required.Permissions.Filesystem.DenyRead) > 0 {
		c.requiredDenial = path
	}
	for _, prefix := range required.Rules.Prefixes {
		rule := rules.Rule{Decision: prefix.Decision, Path: path}
		for _, word := range prefix.Pattern {
			rule.Pattern = append(rule.Pattern, append(word.AnyOf, word.Token))
		}
		c.requiredRules = append(c.requiredRules, rule)
	}
}

func (c *config) decode(path string, into any) {
	text, err := disk.ReadFile(path, maxFile)
	if err != nil {
		if !disk.IsAbsent(err) {
			c.findings = append(c.findings, unreadable(path, err))
		}
		return
	}
	err = toml.Unmarshal(text, into)
	if err == nil {
		return
	}
	// The parser's own words may quote the file, which can hold secrets.
	where := "The file"
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		where = fmt.Sprint("Line ", line)
	}
	c.findings = append(c.findings, finding.Finding{
		Level: finding.Fault, Code: "config-invalid", Path: path,
		Cause: where + " is not valid TOML, or has a value of the wrong type, so Codex does not start.",
		Fix:   "Mend it. Starting `codex` shows the mistake.",
	})
}

// trustedFolders returns the folders from the project's root down to dir that the person trusts.
func (c *config) trustedFolders(dir string) []string {
	if dir == "" {
		return nil
	}
	folders := projectFolders(dir)
	root := folders[0]
	return slices.DeleteFunc(folders, func(folder string) bool {
		return cmp.Or(c.trust(folder), c.trust(root)) != "trusted"
	})
}

func (c *config) trust(folder string) string {
	resolved, _ := filepath.EvalSymlinks(folder)
	level, _ := strongest(c.layers, func(s Settings) string { return cmp.Or(s.Projects[folder].Trust, s.Projects[resolved].Trust) })
	return level
}

// projectFolders returns the folders from the root of dir's Git repository down to dir, or dir
// alone outside any repository.
func projectFolders(dir string) []string {
	var folders []string
	for folder := dir; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = slices.Insert(folders, 0, folder)
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folders
		}
	}
	return []string{dir}
}

// strongest returns a key's value in the strongest layer that sets it, and that layer's file.
func strongest[V comparable](layers []layer, key func(Settings) V) (value V, path string) {
	var unset V
	for _, l := range slices.Backward(layers) {
		if key(l.Settings) != unset {
			return key(l.Settings), l.path
		}
	}
	return unset, ""
}
