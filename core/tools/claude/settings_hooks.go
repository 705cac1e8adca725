package claude

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The events whose hooks can allow, stop or rewrite a command.
const (
	beforeTool   = "PreToolUse"
	beforePrompt = "PermissionRequest"
)

// atPrompt is the event whose hooks can add text to a prompt.
const atPrompt = "UserPromptSubmit"

// hook is one entry under an event in a layer's hooks.
type hook struct{ matcher, command string }

func hooksIn(layer tool.Layer, events ...string) (all []hook) {
	for _, event := range events {
		for _, group := range itemsOf(layer.Get("hooks." + event)) {
			fields := group.Map()
			for _, entry := range itemsOf(fields["hooks"]) {
				all = append(all, hook{fields["matcher"].Str, entry.Map()["command"].Str})
			}
		}
	}
	return all
}

// hasReplyHook reports whether command is one of the login's own PreToolUse hooks.
func (all layers) hasReplyHook(command string) bool {
	return slices.ContainsFunc(hooksIn(all.login(), beforeTool), func(h hook) bool { return h.command == command })
}

// hasShellHook reports whether a layer has a hook for any of the events that may see a shell
// command, and that is not ours.
func hasShellHook(layer tool.Layer, isOurs func(command string) bool, events ...string) bool {
	return slices.ContainsFunc(hooksIn(layer, events...), func(h hook) bool { return !namesOtherTools(h.matcher) && !isOurs(h.command) })
}

// namesOtherTools reports whether a matcher is a plain list of names without Bash, such as Edit|Write.
func namesOtherTools(matcher string) bool {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_|"
	return matcher != "" && strings.Trim(matcher, plain) == "" && !strings.Contains(matcher, "Bash")
}

// otherHook returns a settings file or a plugin's file with another hook for the shell, or whose hooks
// cannot be known.
func (all layers) otherHook(replyHook, login string, events ...string) (file tool.Layer, found bool) {
	// Another machine that shares the file has a reply hook too, which does nothing without its probe.
	// A hook with no command, such as an "http" or a "prompt" hook, is never ours.
	isOurs := func(command string) bool {
		parsed, ok := grant.ParseHook(command, "~")
		return command != "" && command == replyHook || ok && parsed.Verb == VerbReplyHook
	}
	for _, file := range slices.Backward(all) {
		if hasShellHook(file, isOurs, events...) {
			return file, true
		}
	}
	for _, file := range all.pluginHookFiles(login) {
		elsewhere := isSet(file.Get("hooks")) && !file.Get("hooks").IsObject() // it names further files
		if file.Err != nil || elsewhere || hasShellHook(file, isOurs, events...) {
			return file, true
		}
	}
	return tool.Layer{}, false
}

var errPluginNotListed = errors.New("an enabled plugin is not in the list of installed ones")

// pluginHookFiles returns the files that may hold the hooks of the enabled plugins. If a plugin
// cannot be found, the first is the list of installed plugins, as an unreadable layer.
func (all layers) pluginHookFiles(login string) (files tool.Layers) {
	folders, allFound := all.pluginFolders(login)
	if !allFound {
		files = append(files, tool.Layer{Path: pluginListOf(login), Err: errPluginNotListed})
	}
	for _, folder := range folders {
		files = append(files, settingsFormat.ReadLayers(tool.NoScope, filepath.Join(folder, "hooks", "hooks.json"), manifestOf(folder))...)
	}
	return files
}

// pluginFolders returns where the enabled plugins are installed.
func (all layers) pluginFolders(login string) (folders []string, allFound bool) {
	enabled := map[string]gjson.Result{}
	for _, layer := range all {
		maps.Copy(enabled, layer.Get("enabledPlugins").Map())
	}
	maps.DeleteFunc(enabled, func(_ string, on gjson.Result) bool { return on.Type == gjson.False })
	if len(enabled) == 0 {
		return nil, true
	}
	installed, allFound := settingsFormat.Read(pluginListOf(login)).Get("plugins").Map(), true
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		copies := itemsOf(installed[id])
		allFound = allFound && len(copies) > 0
		for _, entry := range copies {
			folders = append(folders, entry.Map()["installPath"].Str)
		}
	}
	return folders, allFound
}

func pluginListOf(login string) string {
	return filepath.Join(login, "plugins", "installed_plugins.json")
}

func manifestOf(plugin string) string { return filepath.Join(plugin, ".claude-plugin", "plugin.json") }
