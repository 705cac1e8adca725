package codex

import (
	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/sys/disk"
)

// configKeys are the keys of a config.toml that bear on the probe.
type configKeys struct {
	Model          string    `toml:"model,omitempty"`
	ModelCatalog   string    `toml:"model_catalog_json,omitempty"`
	RootMarkers    *[]string `toml:"project_root_markers,omitempty"`
	SandboxMode    string    `toml:"sandbox_mode,omitempty"`
	WorkspaceWrite struct {
		NetworkAccess *bool `toml:"network_access,omitempty"`
	} `toml:"sandbox_workspace_write,omitempty"`
	Profile  string                       `toml:"default_permissions,omitempty"`
	Profiles map[string]permissionProfile `toml:"permissions,omitempty"`
	Features struct {
		Daemon       *bool `toml:"daemon_auto_start,omitempty"`
		Shell        *bool `toml:"shell_tool,omitempty"`
		CodeMode     *bool `toml:"code_mode_host,omitempty"`
		NetworkProxy any   `toml:"network_proxy,omitempty"` // a switch, or a table that has one
	} `toml:"features,omitempty"`
	Projects map[string]projectTrust `toml:"projects,omitempty"` // by folder
}

// projectTrust is what the person has answered for a folder.
type projectTrust struct {
	Trust string `toml:"trust_level"`
}

// permissionProfile is a named set of permissions.
type permissionProfile struct {
	Extends    string         `toml:"extends,omitempty"`
	Filesystem map[string]any `toml:"filesystem,omitempty"` // by path: its access, or a table of those
	Network    networkKeys    `toml:"network,omitempty"`
}

// networkKeys is a profile's network access, or the settings of the proxy that it goes through.
type networkKeys struct {
	Enabled    *bool             `toml:"enabled,omitempty"`
	AllSockets *bool             `toml:"dangerously_allow_all_unix_sockets,omitempty"`
	Sockets    map[string]string `toml:"unix_sockets,omitempty"` // by path: "allow", or a refusal
}

// allowsSocket reports whether a socket, or a folder above it, is among those that are allowed.
func (n networkKeys) allowsSocket(socket string) bool {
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
			Decision ruleDecision `toml:"decision"`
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
	Network     networkKeys `toml:"experimental_network"`
	Permissions struct {
		Filesystem struct {
			DenyRead []string `toml:"deny_read"`
		} `toml:"filesystem"`
	} `toml:"permissions"`
}

// proxy returns the settings of Codex's proxy, which by default lets no command open a Unix socket.
func (s configKeys) proxy() networkKeys {
	var proxy networkKeys
	switch value := s.Features.NetworkProxy.(type) {
	case bool:
		proxy.Enabled = &value
	case map[string]any:
		text, _ := toml.Marshal(value)   // it was read from TOML
		_ = toml.Unmarshal(text, &proxy) // Codex reports a value of the wrong type
	}
	return proxy
}
