package diagnose

import (
	"bytes"
	"errors"
	"fmt"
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
	projectFolders []string
	required       requirements
	requiredPath   string
	findings       finding.List
}

// ReadSettings returns the settings in a Codex folder, as far as they can be read.
func ReadSettings(folder string) Settings {
	var c config
	c.addFolder(folder)
	return c.layers[0].Settings
}

// ProjectFolders returns the .codex folders of the current project that Codex reads, weakest first.
func (s Setup) ProjectFolders() []string { return s.readConfig().projectFolders }

func (s Setup) readConfig() config {
	c := config{requiredPath: filepath.Join(s.systemFolder(), "requirements.toml")}
	c.addFolder(s.systemFolder())
	c.addFolder(s.Folder)
	managed := layer{path: filepath.Join(s.systemFolder(), "managed_config.toml")}
	c.decode(managed.path, &managed.Settings)
	for _, dir := range trustedFolders(append(slices.Clip(c.layers), managed), s.Host.WorkDir) {
		if folder := filepath.Join(dir, ".codex"); disk.IsFolder(folder) && !disk.SameFile(folder, s.Folder) {
			c.addFolder(folder)
			c.projectFolders = append(c.projectFolders, folder)
		}
	}
	c.layers = append(c.layers, managed) // it outranks even the project's
	c.decode(c.requiredPath, &c.required)
	return c
}

func (c *config) addFolder(folder string) {
	next := layer{path: filepath.Join(folder, "config.toml")}
	c.decode(next.path, &next.Settings)
	c.folders = append(c.folders, folder)
	c.layers = append(c.layers, next)
}

func (c config) requiredRules() []rules.Rule {
	var all []rules.Rule
	for _, prefix := range c.required.Rules.Prefixes {
		rule := rules.Rule{Decision: prefix.Decision, Path: c.requiredPath}
		for _, word := range prefix.Pattern {
			rule.Pattern = append(rule.Pattern, append(word.AnyOf, word.Token))
		}
		all = append(all, rule)
	}
	return all
}

func (c *config) decode(path string, into any) {
	text, err := disk.ReadFile(path, MaxFile)
	if err != nil {
		if !disk.IsAbsent(err) {
			c.findings = append(c.findings, unreadable(path, err))
		}
		return
	}
	err = toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into) // Codex skips a byte-order mark
	if err == nil {
		return
	}
	// The parser's own words may quote the file, which can hold secrets.
	where := "The file"
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		where = fmt.Sprint("Line ", line)
	}
	c.findings.Fault("config-invalid", path,
		where+" is not valid TOML, or has a value of the wrong type, so Codex does not start.",
		"Mend it. Starting `codex` shows the mistake.")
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
