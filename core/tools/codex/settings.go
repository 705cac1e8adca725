package codex

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// configFile is one file of settings. It is not a tool.Layer, since it is TOML and is decoded into a struct:
// that finds the values of a wrong type with which Codex does not start, and lets the proof copy
// only the keys that are known to be harmless.
type configFile struct {
	configKeys
	Folder string // which holds rules too
	path   string
}

// config is every file that a session started in the project would read, but for the rules files.
type config struct {
	own          []configFile // the person's, then those of the trusted project
	layers       []configFile // with the administrator's, weakest first
	required     requirements
	requiredPath string
	findings     problem.Findings
}

// ownLayers returns the person's settings and then the current project's, as far as they can be read.
func (s checker) ownLayers() []configFile { return s.readConfig().own }

func (s checker) readConfig() config {
	c := config{requiredPath: filepath.Join(s.systemFolder(), "requirements.toml")}
	system := c.read(s.systemFolder(), "config.toml")
	c.own = []configFile{c.read(s.Folder, "config.toml")}
	managed := c.read(s.systemFolder(), "managed_config.toml")
	for _, dir := range trustedFolders([]configFile{system, c.own[0], managed}, s.Host.WorkDir) {
		if folder := filepath.Join(dir, ".codex"); disk.IsFolder(folder) && !disk.SameFile(folder, s.Folder) {
			c.own = append(c.own, c.read(folder, "config.toml"))
		}
	}
	c.layers = slices.Concat([]configFile{system}, c.own, []configFile{managed}) // it outranks even the project's
	c.decode(c.requiredPath, &c.required)
	return c
}

func (c *config) read(folder, name string) configFile {
	layer := configFile{Folder: folder, path: filepath.Join(folder, name)}
	c.decode(layer.path, &layer.configKeys)
	return layer
}

func (c config) requiredRules() []prefixRule {
	var all []prefixRule
	for _, prefix := range c.required.Rules.Prefixes {
		rule := prefixRule{Decision: prefix.Decision, Path: c.requiredPath}
		for _, word := range prefix.Pattern {
			rule.Pattern = append(rule.Pattern, append(word.AnyOf, word.Token))
		}
		all = append(all, rule)
	}
	return all
}

func (c *config) decode(path string, into any) {
	text, err := disk.ReadFile(path, maxFileSize)
	if err != nil {
		if !disk.IsAbsent(err) {
			warnUnreadable(&c.findings, path, err)
		}
		return
	}
	// Codex skips a byte-order mark, but does not read UTF-16, which is left for the parser to reject.
	if first, _ := utf8.DecodeRune(text); first != utf8.RuneError {
		text = edit.ToUTF8(text)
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
	c.findings.Fault("config-invalid", path,
		where+" is not valid TOML, or has a value of the wrong type, so Codex does not start.",
		"Mend it. Starting `codex` shows the mistake.")
}

// strongest returns a key's value in the strongest layer that sets it, and that layer's file.
func strongest[V comparable](layers []configFile, key func(configKeys) V) (value V, path string) {
	var unset V
	for _, l := range slices.Backward(layers) {
		if key(l.configKeys) != unset {
			return key(l.configKeys), l.path
		}
	}
	return unset, ""
}

// maxFileSize bounds each file that is read.
const maxFileSize = 8 << 20

// systemFolder holds an administrator's rules, settings and requirements.
func (s checker) systemFolder() string {
	if s.Host.ManagedDir != "" {
		return filepath.Join(s.Host.ManagedDir, "codex")
	}
	return "/etc/codex"
}
