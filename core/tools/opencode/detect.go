package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Detect implements tool.Tool. It adds the marker and the other plugins to what kit finds.
func (t Tool) Detect(env tool.Env, request tool.Request) tool.Found {
	found := t.Tool.Detect(env, request)
	if len(found.Targets) == 0 {
		return found
	}
	target := &found.Targets[0]
	plugin := t.FilesIn(env, env.Proposed, target.Path)[0]
	switch marker, _ := ownfile.Load(env, plugin.Path+markerSuffix); { // Plan reports a marker that cannot be read
	case marker.Exists():
		target.State, target.Ticked = "turned off", slices.Contains(request.Tools, ID)
	case plugin.OfOtherProduct:
		target.State = "connected through Agent Relay's own plugin"
	}
	target.Details = []string{"relay plugin: " + target.State} // scripts read it here
	if others := otherPlugins(env.Host, target.Path, plugin.Path); len(others) > 0 {
		target.Details = append(target.Details, "other plugins: "+strings.Join(others, ", "))
	}
	return found
}

// versionsInUse goes by the files that each version writes at its start, since asking OpenCode
// for its version would mean starting it. If neither has run, it may be either.
func versionsInUse(h host.Host, config string) (version1, version2 bool) {
	state := filepath.Join(cmp.Or(h.PathFrom("XDG_STATE_HOME"), filepath.Join(h.Home(), ".local", "state")), "opencode")
	exists := func(folder, name string) bool { return disk.Exists(filepath.Join(folder, name)) }
	ran1, ran2 := exists(config, ".gitignore"), exists(state, "latest") || exists(state, "service.json")
	return ran1 || !ran2, ran2 || !ran1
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

// listedPlugins returns the plugins that the settings name. The list is only for the person's
// information, so a file that is unreadable or unusually large is skipped.
func listedPlugins(config string) (names []string) {
	format := settingsFormat
	format.MaxSize = 256 << 10
	for _, name := range []string{"opencode.jsonc", "opencode.json"} {
		if list := format.Read(filepath.Join(config, name)).Get("plugin"); list.Exists() {
			for _, entry := range list.Array() {
				names = append(names, shownName(cmp.Or(entry.Str, entry.Get("0").Str))) // a name, or [name, options]
			}
			break
		}
	}
	return names
}

// packageName matches an npm package, with any version after it.
var packageName = lazy.Regexp(`^((?:@[\w.-]+/)?[\w.-]+)(?:@[\w.^~-]+)?$`)

// shownName keeps a path or URL off the screen, since a URL may hold a token.
func shownName(entry string) string {
	if match := packageName().FindStringSubmatch(entry); match != nil {
		return match[1]
	}
	return "one given by path or URL"
}
