package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

func managedFolder(h host.Host) string {
	return cmp.Or(h.ManagedDir, h.SystemFolder("claude-code", "ClaudeCode"))
}

// managedLayers reads the administrator's files, weakest first.
func managedLayers(h host.Host) tool.Layers {
	files := []string{filepath.Join(managedFolder(h), "managed-settings.json")}
	for _, path := range disk.List(filepath.Join(managedFolder(h), "managed-settings.d")) { // what we cannot list, Claude Code cannot either
		if name := filepath.Base(path); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			files = append(files, path)
		}
	}
	return settingsFormat.ReadLayers(tool.Managed, files...)
}

// serverLayers reads the copy that Claude Code keeps of the policy from an organization's server.
// That policy is stronger than the administrator's files.
func serverLayers(login string) tool.Layers {
	return settingsFormat.ReadLayers(tool.Managed, filepath.Join(login, "remote-settings.json"))
}

// devicePolicy returns the path of a policy that comes from device management, which relay does not
// read: a macOS profile, or the folder of a Windows policy, which can apply inside WSL. It is "" if there is none.
func devicePolicy(h host.Host) string {
	const profile = "com.anthropic.claudecode.plist"
	var paths []string
	switch {
	case h.OS == "darwin":
		folder := cmp.Or(h.ManagedDir, "/Library/Managed Preferences")
		paths = []string{filepath.Join(folder, h.UserName(), profile), filepath.Join(folder, profile)}
	case h.Getenv("WSL_DISTRO_NAME") != "":
		paths = []string{filepath.Join(cmp.Or(h.ManagedDir, "/mnt/c/Program Files"), "ClaudeCode")}
	}
	if i := slices.IndexFunc(paths, disk.Exists); i >= 0 {
		return paths[i]
	}
	return ""
}
