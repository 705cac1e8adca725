package diagnose

import "agentrelay.invalid/relay/core/internal/tools/codex/rules"

// Settings are the keys of a config.toml that bear on the probe.
type Settings struct {
	SandboxMode    string `toml:"sandbox_mode,omitempty"`
	WorkspaceWrite struct {
		NetworkAccess *bool `toml:"network_access,omitempty"`
	} `toml:"sandbox_workspace_write,omitempty"`
	Profile  string             `toml:"default_permissions,omitempty"`
	Profiles map[string]Profile `toml:"permissions,omitempty"`
	Features struct {
		Daemon       *bool `toml:"daemon_auto_start,omitempty"`
		Shell        *bool `toml:"shell_tool,omitempty"`
		NetworkProxy any   `toml:"network_proxy,omitempty"` // a switch, or a table that has one
	} `toml:"features,omitempty"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects,omitempty"`
}

// Profile is a named set of permissions.
type Profile struct {
	Extends    string         `toml:"extends,omitempty"`
	Filesystem map[string]any `toml:"filesystem,omitempty"` // by path: its access, or a table of those
	Network    struct {
		Enabled *bool `toml:"enabled,omitempty"`
	} `toml:"network,omitempty"`
}

// requirements is an administrator's requirements.toml.
type requirements struct {
	Rules struct {
		Prefixes []struct {
			Decision rules.Decision `toml:"decision"`
			Pattern  []struct {
				Token string   `toml:"token"`
				AnyOf []string `toml:"any_of"`
			} `toml:"pattern"`
		} `toml:"prefix_rules"`
	} `toml:"rules"`
	Permissions struct {
		Filesystem struct {
			DenyRead []string `toml:"deny_read"`
		} `toml:"filesystem"`
	} `toml:"permissions"`
}

// UsesProxy reports whether the settings send a sandbox's network traffic through Codex's proxy,
// which lets no command open a Unix socket.
func (s Settings) UsesProxy() bool {
	if table, ok := s.Features.NetworkProxy.(map[string]any); ok {
		return table["enabled"] == true
	}
	return s.Features.NetworkProxy == true
}
