package codex

import (
	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/sys/disk"
)

// Settings are the keys of a config.toml that bear on the probe.
type Settings struct {
	Model          string    `toml:"model,omitempty"`
	ModelCatalog   string    `toml:"model_catalog_json,omitempty"`
	RootMarkers    *[]string `toml:"project_root_markers,omitempty"`
	SandboxMode    string    `toml:"sandbox_mode,omitempty"`
	WorkspaceWrite struct {
		NetworkAccess *bool `toml:"network_access,omitempty"`
	} `toml:"sandbox_workspace_write,omitempty"`
	Profile  string             `toml:"default_permissions,omitempty"`
	Profiles map[string]Profile `toml:"permissions,omitempty"`
	Features struct {
		Daemon       *bool `toml:"daemon_auto_start,omitempty"`
		Shell        *bool `toml:"shell_tool,omitempty"`
		CodeMode     *bool `toml:"code_mode_host,omitempty"`
		NetworkProxy any   `toml:"network_proxy,omitempty"` // a switch, or a table that has one
	} `toml:"features,omitempty"`
	Projects map[string]Project `toml:"projects,omitempty"` // by folder
}

// Project is what the person has answered for a folder.
type Project struct {
	Trust string `toml:"trust_level"`
}

// Profile is a named set of permissions.
type Profile struct {
	Extends    string         `toml:"extends,omitempty"`
	Filesystem map[string]any `toml:"filesystem,omitempty"` // by path: its access, or a table of those
	Network    Network        `toml:"network,omitempty"`
}

// Network is a profile's network access, or the settings of the proxy that it goes through.
type Network struct {
	Enabled    *bool             `toml:"enabled,omitempty"`
	AllSockets *bool             `toml:"dangerously_allow_all_unix_sockets,omitempty"`
	Sockets    map[string]string `toml:"unix_sockets,omitempty"` // by path: "allow", or a refusal
}

// Lists reports whether a socket, or a folder above it, is among those that are allowed.
func (n Network) Lists(socket string) bool {
	for path, access := range n.Sockets {
		if access == "allow" && disk.Within(socket, path) {
			return true
		}
	}
	return false
}

// requirements is an administrator's requirements.toml.
type requirements struct {
	Rules struct {
		Prefixes []struct {
			Decision Decision `toml:"decision"`
			Pattern  []struct {
				Token string   `toml:"token"`
				AnyOf []string `toml:"any_of"`
			} `toml:"pattern"`
		} `toml:"prefix_rules"`
	} `toml:"rules"`
	AutoReview struct {
		IgnoreRules []string `toml:"ignore_rules"` // models
	} `toml:"auto_review"`
	Features struct {
		Shell    *bool `toml:"shell_tool"`
		CodeMode *bool `toml:"code_mode_host"`
	} `toml:"features"`
	Network     Network `toml:"experimental_network"`
	Permissions struct {
		Filesystem struct {
			DenyRead []string `toml:"deny_read"`
		} `toml:"filesystem"`
	} `toml:"permissions"`
}

// Proxy returns the settings of Codex's proxy, which by default lets no command open a Unix socket.
func (s Settings) Proxy() Network {
	var proxy Network
	switch value := s.Features.NetworkProxy.(type) {
	case bool:
		proxy.Enabled = &value
	case map[string]any:
		text, _ := toml.Marshal(value)   // it was read from TOML
		_ = toml.Unmarshal(text, &proxy) // Codex reports a value of the wrong type
	}
	return proxy
}
