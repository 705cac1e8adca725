package codex

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/problem"
)

// hasSandbox reports whether the settings leave Codex's sandbox on.
func (s checker) hasSandbox() bool { return s.readConfig().sandboxDisabledBy() == "" }

// sandboxDisabledBy returns the file whose setting turns the sandbox off, or "".
func (c config) sandboxDisabledBy() string {
	if mode, path := c.mode(); strings.TrimPrefix(mode, ":") == fullAccess {
		return path
	}
	return ""
}

// checkOpenSandbox warns of a sandbox that lets every command reach the relay.
func (c config) checkOpenSandbox(socket string) (findings problem.Findings) {
	if path := c.socketOpenedBy(socket); path != "" {
		findings.Warn("sandbox-open", path,
			"Codex's sandbox is off, or has access to the network or the relay's socket, so any command can reach the relay unprompted. On macOS, or with the sandbox off, it can also pose as another session.",
			"To rule that out, keep the sandbox on and its network access off. Messages need neither change.")
	}
	return findings
}

// socketOpenedBy returns the file whose setting lets any command open the socket, or "".
func (c config) socketOpenedBy(socket string) string {
	open, path := c.networkAccess()
	proxied, _ := strongest(c.layers, func(s configKeys) *bool { return s.proxy().Enabled })
	switch {
	case c.sandboxDisabledBy() != "":
		return c.sandboxDisabledBy()
	case !open:
		return ""
	case proxied != nil && *proxied:
		return c.proxyOpenedBy(socket)
	}
	return path
}

// proxyOpenedBy returns the file whose setting lets the socket past Codex's proxy, or "".
func (c config) proxyOpenedBy(socket string) string {
	if required := c.required.Network; required.AllSockets != nil && *required.AllSockets || required.allowsSocket(socket) {
		return c.requiredPath
	}
	networks := []func(configKeys) networkKeys{configKeys.proxy}
	for _, name := range c.profiles() {
		networks = append(networks, func(s configKeys) networkKeys { return s.Profiles[name].Network })
	}
	for _, network := range networks {
		if all, path := strongest(c.layers, func(s configKeys) *bool { return network(s).AllSockets }); all != nil && *all {
			return path
		}
		if listed, path := strongest(c.layers, func(s configKeys) bool { return network(s).allowsSocket(socket) }); listed {
			return path
		}
	}
	return ""
}

// mode returns the name of the permission profile in use, or else the sandbox mode.
func (c config) mode() (name, path string) {
	return strongest(c.layers, func(s configKeys) string { return cmp.Or(s.Profile, s.SandboxMode) })
}

func (c config) networkAccess() (open bool, path string) {
	// With no mode set, a trusted project gets workspace-write.
	if mode, _ := c.mode(); mode == "" || mode == "workspace-write" {
		on, path := strongest(c.layers, func(s configKeys) *bool { return s.WorkspaceWrite.NetworkAccess })
		return on != nil && *on, path
	}
	for _, name := range c.profiles() {
		if on, path := strongest(c.layers, func(s configKeys) *bool { return s.Profiles[name].Network.Enabled }); on != nil {
			return *on, path
		}
	}
	return false, ""
}

// readingDeniedBy returns the file in which the profile in use denies reading a path, or "".
func (c config) readingDeniedBy() string {
	for _, name := range c.profiles() {
		if denied, path := strongest(c.layers, func(s configKeys) bool { return denies(s.Profiles[name].Filesystem) }); denied {
			return path
		}
	}
	return ""
}

// profiles returns the name of the profile in use, then those that it extends.
func (c config) profiles() []string {
	var names []string
	name, _ := c.mode()
	for name != "" && !slices.Contains(names, name) {
		names = append(names, name)
		name, _ = strongest(c.layers, func(s configKeys) string { return s.Profiles[name].Extends })
	}
	return names
}

func denies(filesystem map[string]any) bool {
	for _, access := range filesystem {
		nested, _ := access.(map[string]any)
		if access == "deny" || access == "none" || denies(nested) {
			return true
		}
	}
	return false
}
