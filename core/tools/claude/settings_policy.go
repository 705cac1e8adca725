package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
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

// serverPolicy reads the copy that Claude Code keeps of the policy from an organization's server. The copy
// stays when a login moves to another provider, which ignores it. So it is not among a session's layers: it
// only makes our hook say nothing, and is a warning in status.
func serverPolicy(login string) layers {
	return layers(settingsFormat.ReadLayers(tool.Managed, filepath.Join(login, "remote-settings.json")))
}

// checkServerPolicy warns of the rules in a server's policy that would stop the wanted commands.
func checkServerPolicy(login string, wanted ...command) []problem.Finding {
	findings := checkBlockingRules(serverPolicy(login), wanted...)
	for i := range findings {
		findings[i].Level, findings[i].Code = problem.Warning, codeServerPolicy
		findings[i].Cause += " That holds in the sessions that sign in to this organization."
	}
	return findings
}

const codeServerPolicy = "server-policy"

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
