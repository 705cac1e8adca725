package claude

import (
	"cmp"
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checkSandbox reports a sandbox that keeps our commands from the relay's socket.
func (c *Checker) checkSandbox(all layers) []problem.Finding {
	sandbox := all.strongest("sandbox.enabled")
	if !sandbox.IsTrue() {
		return nil
	}
	policy := all.only(tool.Managed)
	if policy.strongest("sandbox.network.allowManagedDomainsOnly").IsTrue() || policy.strongest("sandbox.allowUnsandboxedCommands").IsFalse() {
		all = all.only(tool.Managed, tool.User) // under such a policy, a project opens nothing
	}
	if c.socketIsOpen(all) {
		return nil
	}
	edit := `set "sandbox.network.allowAllUnixSockets" to true, which opens every Unix socket to sandboxed commands`
	if c.host.OS == "darwin" {
		edit = fmt.Sprintf(`add %s to "sandbox.network.allowUnixSockets"`, quote(resolved(c.speller.Socket)))
	}
	if policy.strongest("sandbox.allowManagedExcludedCommandsOnly").IsTrue() {
		all = policy
	}
	if c.probeIsExcluded(all) {
		return []problem.Finding{warning(sandbox, "sandbox-blocks-long-replies",
			`"sandbox.excludedCommands" lets the probe out of the sandbox, but not with a here-document, which replies with headings need.`, edit)}
	}
	edit += fmt.Sprintf(`; or add %s to "sandbox.excludedCommands"`, quote(c.speller.AnyCommand()))
	return []problem.Finding{fault(sandbox, "sandbox-blocks-socket", "The sandbox is on and blocks the relay's socket, so sessions can neither read nor reply.", edit)}
}

func (c *Checker) socketIsOpen(all layers) bool {
	if all.strongest("sandbox.network.allowAllUnixSockets").IsTrue() {
		return true
	}
	// Linux cannot filter sockets by path. macOS compares the socket's real path with the text given.
	socket := resolved(c.speller.Socket)
	return c.host.OS == "darwin" && slices.ContainsFunc(all.union("sandbox.network.allowUnixSockets"), func(path string) bool {
		return path != "" && disk.Within(socket, c.host.Abs(path))
	})
}

// resolved follows the symlinks in as much of a path as exists. A socket is there only while its
// relay runs.
func resolved(path string) string {
	target, _ := new(disk.View).Resolve(path)
	return cmp.Or(target, path)
}

func (c *Checker) probeIsExcluded(all layers) bool {
	inside := c.routeCases(true)
	for _, text := range all.union("sandbox.excludedCommands") {
		pattern := bashPattern(text)
		inside = slices.DeleteFunc(inside, func(t command) bool { return pattern.Allows(t.parsed) })
	}
	return len(inside) == 0
}
