package claude

import (
	"maps"
	"path/filepath"
	"slices"
)

// OtherShellHook is the code of the warning that our reply hook yields to a hook of the person's.
const OtherShellHook = "other-shell-hook"

// otherShellHook returns a file with a PreToolUse hook that is not ours and may see a shell command,
// or nil. Our allow would cover whatever that hook rewrote the command to.
func (st stack) otherShellHook(replyHook, login string) *source {
	return st.otherHook(replyHook, login, "PreToolUse")
}

func (st stack) otherHook(replyHook, login, event string) *source {
	for _, file := range slices.Concat(st, st.pluginHooks(login)) {
		isOther := func(h hook) bool { return !namesOtherTools(h.matcher) && !h.isOurs(replyHook) }
		if file.hidesHooks || slices.ContainsFunc(file.hooks(event), isOther) {
			return &file
		}
	}
	return nil
}

// pluginHooks returns the files that hold the hooks of the enabled plugins.
func (st stack) pluginHooks(login string) (files stack) {
	enabled := map[string]any{}
	for _, file := range slices.Backward(st) {
		plugins, _ := file.get("enabledPlugins").(map[string]any)
		maps.Copy(enabled, plugins)
	}
	maps.DeleteFunc(enabled, func(_ string, on any) bool { return on == false })
	if len(enabled) == 0 {
		return nil
	}
	list := filepath.Join(login, "plugins", "installed_plugins.json")
	_, value := stack(load([]string{list}, user)).decide("plugins")
	installed, _ := value.(map[string]any)
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		copies, _ := installed[id].([]any)
		if len(copies) == 0 {
			files = append(files, source{path: list, hidesHooks: true})
		}
		for _, entry := range copies {
			fields, _ := entry.(map[string]any)
			folder, _ := fields["installPath"].(string)
			for _, file := range load([]string{filepath.Join(folder, "hooks", "hooks.json"), filepath.Join(folder, ".claude-plugin", "plugin.json")}, user) {
				_, inline := file.get("hooks").(map[string]any)
				file.hidesHooks = file.err != nil || file.get("hooks") != nil && !inline // it names other files
				files = append(files, file)
			}
		}
	}
	return files
}
