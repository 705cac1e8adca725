package opencode

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	pluginName   = "agent-relay.js"
	upstreamSign = "AGENT_RELAY_OPENCODE_PLUGIN="
	maxPlugin    = 32 << 20 // a bundled plugin can be large
	maxMarker    = 1 << 20
)

// author is whose file has our plugin's name.
type author int

const (
	nobody    author = iota
	setup            // a text that setup wrote
	person           // ours, edited since
	upstream         // Agent Relay's own plugin
	unclaimed        // starts like ours, but no record says so
	stranger
)

// pluginDir is the plugins folder as it is now.
type pluginDir struct {
	folder                 string
	file, marker, setAside disk.State
	code                   []byte // of file, through any link
	author                 author
	err                    error
}

func (s pluginDir) plugin() string       { return filepath.Join(s.folder, pluginName) }
func (s pluginDir) markerPath() string   { return s.plugin() + ".off" }
func (s pluginDir) setAsidePath() string { return s.plugin() + ".relay-desktop-backup" }

// inspect looks in the recorded folder, or else in the one that was found. There must be one.
func inspect(env tool.Env, found tool.Found) pluginDir {
	entry := tool.StateOf[state](env.State).Plugin
	if entry == nil {
		entry = &pluginState{Folder: filepath.Join(found.Targets[0].Path, "plugins")}
	}
	s := pluginDir{folder: entry.Folder}
	load := func(path string, limit int64) disk.State {
		state, err := env.View.Load(path, limit)
		if err != nil && s.err == nil {
			s.err = problem.New(path, err, "Make it readable or move it away, then run the command again.")
		}
		return state
	}
	s.file, s.marker, s.setAside = load(s.plugin(), maxPlugin), load(s.markerPath(), maxMarker), load(s.setAsidePath(), maxPlugin)
	s.code = s.file.Data
	if s.file.Kind == disk.Link {
		s.code, _ = disk.ReadFile(s.plugin(), maxPlugin) // a link to nothing is a stranger's like any other
	}
	switch {
	case !s.file.Exists():
	case s.file.Kind == disk.File && slices.Contains(entry.Plugins, disk.Digest(s.code)):
		s.author = setup
	case bytes.Contains(s.code, []byte(upstreamSign)):
		s.author = upstream
	case entry.SetAside && !s.setAside.Exists() && !bytes.HasPrefix(s.code, []byte(assets.PluginHeader)):
		s.author = stranger // a run stopped before moving it, or after moving it back
	case len(entry.Plugins) > 0:
		s.author = person
	case s.file.Kind == disk.File && bytes.HasPrefix(s.code, []byte(assets.PluginHeader)):
		s.author = unclaimed
	default:
		s.author = stranger
	}
	return s
}

// condition says in a few words what is at our plugin's name.
func (s pluginDir) condition(choices record.Choices) string {
	switch {
	case s.marker.Exists():
		return "turned off"
	case s.author == setup && bytes.Equal(s.file.Data, pluginText(choices)):
		return "connected"
	}
	return [...]string{
		nobody:    "not connected yet",
		setup:     "needs an update",
		person:    "connected, with your edits to its plugin",
		upstream:  "connected through Agent Relay's own plugin",
		unclaimed: "has a plugin from another relay setup",
		stranger:  "not connected yet; another file has the plugin's name",
	}[s.author]
}

// exportsSetup matches a default export with the function without which OpenCode 2 rejects a plugin.
var exportsSetup = regexp.MustCompile(`(?m)^export default \{[^}]*\bsetup\b`)

func (s pluginDir) suitsVersion2() bool { return exportsSetup.Match(s.code) }

// probeNamed returns the probe in the configuration of a plugin that a setup wrote.
func (s pluginDir) probeNamed() string {
	_, config, _ := bytes.Cut(s.code, []byte("\nconst relay = "))
	return gjson.GetBytes(config, "probe").Str
}

// writable refuses a folder in which the plan's steps would fail.
func (s pluginDir) writable() error {
	if !disk.Writable(s.folder) {
		return problem.New(s.folder, errors.New("read-only"), "Make the folder writable, then run the command again.")
	}
	return nil
}

func pluginText(choices record.Choices) []byte {
	config := assets.PluginConfig{Probe: choices.Probe, Socket: choices.Socket}
	rules, _ := choices.Speller().Rules() // the plan as a whole says why there are none
	for _, rule := range rules {
		config.AllowPatterns = append(config.AllowPatterns, rule.Pattern())
	}
	return assets.Plugin(config)
}

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	if len(found.Targets) == 0 {
		return nil
	}
	s := inspect(env, found)
	if s.author != unclaimed {
		return nil
	}
	return []tool.Lookalike{tool.NewLookalike(ID, s.plugin(), "the whole file, which starts like relay's plugin", func(claimed *state) {
		if claimed.Plugin == nil {
			claimed.Plugin = &pluginState{Folder: s.folder, PluginExisted: true, PluginsFolderExisted: true}
		}
		claimed.Plugin.Plugins = []string{disk.Digest(s.file.Data)}
		claimed.Plugin.SetAside = s.setAside.Exists()
	})}
}
