package opencode

import (
	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
)

// Plugin describes our file in the folder of OpenCode, or of a tool that is built on it.
func Plugin(title, header string, script func(assets.PluginConfig) []byte) ownfile.File {
	return ownfile.File{
		Name: pluginName, Noun: "plugin", Code: "plugin", Header: header,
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

// windowPlugin runs in each window of OpenCode 2, which looks for such a file only in a folder of
// its own. The service that runs the main plugin knows nothing of windows.
var windowPlugin = ownfile.File{
	Name: windowName, Noun: "window plugin", Code: "window-plugin", Header: assets.OpenCodeWindowHeader, Companion: true,
	Note: "tells the plugin which conversation an OpenCode 2 window shows",
	Text: func(grant.Speller) []byte { return assets.OpenCodeWindowPlugin() },
}
