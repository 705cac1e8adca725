package claude

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// MaxSettingsSize is the size past which Claude Code ignores a settings file.
const MaxSettingsSize = 2 << 20

// settingsFormat is strict JSON.
var settingsFormat = tool.SettingsFormat{
	MaxSize:  MaxSettingsSize,
	MendHint: "Claude Code ignores the whole file as it is. Mend that line, then run the command again.",
}

// readSettingsFile returns the JSON text of a settings file.
func readSettingsFile(path string) ([]byte, error) {
	layer := settingsFormat.Read(path)
	return []byte(layer.Raw), layer.Err
}

// parseLayer reads JSON text that is already decoded: a login's settings as a plan would leave them,
// or the value of a flag.
func parseLayer(path string, scope tool.Scope, text []byte) tool.Layer {
	values, err := edit.Parse(text)
	if err != nil {
		return tool.Layer{Path: path, Scope: scope, Err: err}
	}
	return tool.NewLayer(path, scope, values)
}

func projectLayers(h host.Host) tool.Layers {
	return settingsFormat.ReadLayers(tool.Project, projectFiles(h)...)
}

// projectFiles lists the files of a session started in the working folder, weakest first. Only
// the local one is also taken from the root of the repository, and from a worktree's main checkout.
func projectFiles(h host.Host) []string {
	if h.WorkDir == "" {
		return nil
	}
	root := git.Root(h.WorkDir)
	roots := record.Without([]string{root, git.MainCheckout(root)}, "", h.Home())
	files := []string{filepath.Join(h.WorkDir, ".claude", "settings.json")}
	for _, folder := range record.Union([]string{h.WorkDir}, roots...) {
		files = append(files, filepath.Join(folder, ".claude", "settings.local.json"))
	}
	return files
}

// layers are a session's settings, weakest first: the login's, the project's, those in its flags and
// the administrator's. Claude Code is stricter than tool.Layers about the types of values.
type layers tool.Layers

func (all layers) only(scopes ...tool.Scope) layers { return layers(tool.Layers(all).Only(scopes...)) }

// withoutProject is for the settings that a project has no say in.
func (all layers) withoutProject() layers { return all.only(tool.User, tool.CommandLine, tool.Managed) }

// strongest returns the value that decides a key. A null sets nothing.
func (all layers) strongest(key string) tool.Layer {
	return tool.Layers(all).Where(func(layer tool.Layer) bool { return isSet(layer.Get(key)) }).Strongest(key)
}

// union returns the strings of a list that adds up over the layers.
func (all layers) union(key string) (items []string) {
	for _, layer := range all {
		items = append(items, stringsIn(layer.Get(key))...)
	}
	return items
}

// login returns the login's own file. One that is absent sets nothing.
func (all layers) login() tool.Layer {
	if own := all.only(tool.User); len(own) > 0 {
		return own[0]
	}
	return tool.Layer{}
}

func isSet(value gjson.Result) bool { return value.Type != gjson.Null }

// itemsOf returns nothing for a value that is not a list, which gjson would take for a list of one.
func itemsOf(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return nil
	}
	return value.Array()
}

// stringsIn returns the items of a list that are strings.
func stringsIn(value gjson.Result) (texts []string) {
	for _, item := range itemsOf(value) {
		if item.Type == gjson.String {
			texts = append(texts, item.Str)
		}
	}
	return texts
}

func isFrom(layer tool.Layer, path string) bool {
	return layer.Path == path || disk.SameFile(layer.Path, path)
}
