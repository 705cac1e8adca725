// Package opencode connects OpenCode, through one plugin file. Its opencode.json is never edited.
package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// ID is OpenCode's name in flags and records.
const ID = "opencode"

const (
	title     = "OpenCode"
	maxConfig = 256 << 10
)

// Tool is OpenCode.
type Tool struct{}

// ID implements tool.Tool.
func (Tool) ID() string { return ID }

// Detect implements tool.Tool.
func (Tool) Detect(scene tool.Scene, request tool.Request) []tool.Target {
	site := inspect(scene)
	config, named := filepath.Dir(site.folder), slices.Contains(request.Tools, ID)
	present := named || scene.Stored.OpenCode != nil || disk.IsFolder(config) || scene.Host.LookPath("opencode") != ""
	if !present || request.Probe != "" { // an external probe brings its own plugin
		return nil
	}
	target := tool.Target{Tool: ID, Title: title, Path: config, Ticked: scene.Wants(ID, request) && (named || !site.marker.Exists())}
	target.Details = []string{"relay plugin: " + site.condition(scene.Stored.Choices)}
	if others := otherPlugins(scene.Host, config, site.plugin()); len(others) > 0 {
		target.Details = append(target.Details, "other plugins: "+strings.Join(others, ", "))
	}
	return []tool.Target{target}
}

// Remember implements tool.Tool. The list of tools says all there is to remember.
func (Tool) Remember(tool.Scene, []tool.Target, *record.Choices) {}

func configFolder(h host.Host) string {
	return filepath.Join(cmp.Or(h.PathFrom("XDG_CONFIG_HOME"), filepath.Join(h.Home(), ".config")), "opencode")
}

// otherPlugins names what OpenCode loads besides the file at our path.
func otherPlugins(h host.Host, config, ours string) []string {
	var names []string
	for _, dir := range record.Without([]string{config, filepath.Join(h.Home(), ".opencode"), h.PathFrom("OPENCODE_CONFIG_DIR")}, "") {
		for _, path := range slices.Concat(disk.List(filepath.Join(dir, "plugins")), disk.List(filepath.Join(dir, "plugin"))) {
			if kind := filepath.Ext(path); (kind == ".js" || kind == ".ts") && path != ours {
				names = record.Union(names, filepath.Base(path))
			}
		}
	}
	return record.Union(names, listedPlugins(config)...)
}

func listedPlugins(config string) (names []string) {
	for _, name := range []string{"opencode.jsonc", "opencode.json"} {
		data, _ := disk.ReadFile(filepath.Join(config, name), maxConfig) // the list is only for the person's information
		if list := gjson.GetBytes(pretty.Spec(data), "plugin"); list.Exists() {
			for _, entry := range list.Array() {
				names = append(names, cmp.Or(entry.Str, entry.Get("0").Str)) // a name, or [name, options]
			}
			break
		}
	}
	return record.Without(names, "")
}
