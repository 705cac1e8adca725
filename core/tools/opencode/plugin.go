package opencode

import (
	"bytes"
	"cmp"
	"path/filepath"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	pluginName   = "agent-relay.js"
	upstreamSign = "AGENT_RELAY_OPENCODE_PLUGIN="
)

// Plugin describes our file in the folder of OpenCode, or of a tool that is built on it.
func Plugin(title, header string, script func(assets.PluginConfig) []byte) ownfile.File {
	return ownfile.File{
		Name: "plugins/" + pluginName, Noun: "plugin", Code: "plugin", Header: header,
		Note: "the plugin that hands messages to " + title + " sessions",
		Text: func(s grant.Speller) []byte {
			rules, _ := s.Rules() // the plan as a whole says why there are none
			config := assets.PluginConfig{Probe: s.Written(s.Probe), Socket: s.Written(s.Socket)}
			for _, rule := range rules {
				config.AllowPatterns = append(config.AllowPatterns, rule.Pattern())
			}
			return script(config)
		},
	}
}

// plugin is the file at our plugin's name, with the two that Agent Relay's conventions put beside it.
type plugin struct {
	ownfile.Copy
	window           ownfile.Copy
	upstream         bool // it is Agent Relay's own
	marker, setAside disk.State
}

func (s plugin) markerPath() string   { return s.Path + ".off" }
func (s plugin) setAsidePath() string { return s.Path + ".relay-desktop-backup" }

// inspect looks in the recorded folder, or else in the one that was found. There must be one.
func inspect(env tool.Env, choices record.Choices, found tool.Found) plugin {
	entry := tool.StateOf[state](env.State).Plugin
	if entry == nil {
		entry = &pluginState{Folder: filepath.Join(found.Targets[0].Path, "plugins")}
	}
	s := plugin{Copy: Plugin(title, assets.PluginHeader, assets.Plugin).Inspect(env, Tool{}.Info(), choices, filepath.Dir(entry.Folder), entry.Plugins)}
	s.window = windowPlugin.Inspect(env, Tool{}.Info(), choices, filepath.Dir(entry.Folder), entry.Windows)
	var markerErr, setAsideErr error
	s.marker, markerErr = ownfile.Load(env, s.markerPath())
	s.setAside, setAsideErr = ownfile.Load(env, s.setAsidePath())
	s.Err = cmp.Or(s.Err, markerErr, setAsideErr)

	s.upstream = s.Author != ownfile.Setup && bytes.Contains(s.Text, []byte(upstreamSign))
	// A run may have stopped before moving a stranger's file, or after moving it back.
	notMoved := s.Author == ownfile.Person && entry.SetAside && !s.setAside.Exists() && !bytes.HasPrefix(s.Text, []byte(s.Header))
	if s.upstream || notMoved {
		s.Author = ownfile.Stranger
	}
	return s
}

func (s plugin) condition() string {
	switch {
	case s.marker.Exists():
		return "turned off"
	case s.upstream:
		return "connected through Agent Relay's own plugin"
	}
	return s.Condition()
}

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	if len(found.Targets) == 0 {
		return nil
	}
	s := inspect(env, env.Proposed, found)
	if !s.Adoptable() {
		return nil
	}
	return []tool.Lookalike{tool.NewLookalike(ID, s.Path, s.Question(), func(claimed *state) {
		if claimed.Plugin == nil {
			claimed.Plugin = &pluginState{Folder: filepath.Dir(s.Path), PluginExisted: true, PluginsFolderExisted: true}
		}
		claimed.Plugin.Plugins = []string{disk.Digest(s.Text)}
		if s.window.Adoptable() {
			claimed.Plugin.Windows = []string{disk.Digest(s.window.Text)}
		}
		claimed.Plugin.SetAside = s.setAside.Exists()
	})}
}
