package opencode

import (
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// settingsFormat keeps the order of an object's keys, which decides between rules. A file that cannot
// be read sets nothing, and the tool itself reports it at its start.
var settingsFormat = tool.SettingsFormat{Dialect: edit.Lenient, MaxSize: ownfile.MaxSize, KeepOrder: true}

// config is all that one version reads.
type config struct {
	version2 bool
	layers   tool.Layers
	folders  []string // that can hold agents
}

func (s Checker) read(version2 bool) config {
	places := s.locate(s.Host, s.Folder, version2)
	if extra := s.Host.PathFrom(s.variable("CONFIG_DIR")); extra != "" {
		places.Stronger = append(places.Stronger, joinEach([]string{extra}, s.fileNames()...)...)
		places.Folders = append(places.Folders, extra)
	}
	c := config{version2: version2, folders: places.Folders}
	for _, path := range slices.Concat(places.InFolder, places.Unranked, places.Stronger) {
		c.layers = append(c.layers, settingsFormat.Read(path))
	}
	inline, permission := s.variable("CONFIG_CONTENT"), s.variable("PERMISSION")
	c.layers = append(c.layers, settingsFormat.Parse(inline, []byte(s.Host.Getenv(inline))))
	if rules := s.Host.Getenv(permission); rules != "" && !version2 {
		c.layers = append(c.layers, settingsFormat.Parse(permission, []byte(`{"permission":`+rules+`}`)))
	}
	return c
}

// readAgent returns the settings at the top of an agent's Markdown file.
func readAgent(path string) tool.Layer {
	data, _ := disk.ReadFile(path, ownfile.MaxSize)
	return tool.ParseFrontMatter(path, data)
}
