package claude

import (
	"cmp"
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

func (c *Checker) checkSandbox(sources stack) []problem.Finding {
	s, on := sources.isOn("sandbox.enabled")
	if !on {
		return nil
	}
	policy := sources.only(managed)
	_, unsandboxed := policy.decide("sandbox.allowUnsandboxedCommands")
	if _, domainsOnly := policy.isOn("sandbox.network.allowManagedDomainsOnly"); domainsOnly || unsandboxed == false {
		sources = sources.only(managed, user) // under such a policy, a project opens nothing
	}
	if c.socketIsOpen(sources) {
		return nil
	}
	edit := `set "sandbox.network.allowAllUnixSockets" to true, which opens every Unix socket to sandboxed commands`
	if c.host.OS == "darwin" {
		edit = fmt.Sprintf(`add %s to "sandbox.network.allowUnixSockets"`, quote(resolved(c.speller.Socket)))
	}
	if _, locked := policy.isOn("sandbox.allowManagedExcludedCommandsOnly"); locked {
		sources = policy
	}
	if c.probeIsExcluded(sources) {
		return []problem.Finding{s.warning("sandbox-blocks-long-replies",
			`"sandbox.excludedCommands" lets the probe out of the sandbox, but not with a here-document, which replies with headings need.`, edit)}
	}
	edit += fmt.Sprintf(`; or add %s to "sandbox.excludedCommands"`, quote(c.speller.AnyCommand()))
	return []problem.Finding{s.fault("sandbox-blocks-socket", "The sandbox is on and blocks the relay's socket, so sessions can neither read nor reply.", edit)}
}

func (c *Checker) socketIsOpen(sources stack) bool {
	if _, all := sources.isOn("sandbox.network.allowAllUnixSockets"); all {
		return true
	}
	// Linux cannot filter sockets by path. macOS compares the socket's real path with the text given.
	socket := resolved(c.speller.Socket)
	return c.host.OS == "darwin" && slices.ContainsFunc(sources.gather("sandbox.network.allowUnixSockets"), func(path string) bool {
		return path != "" && disk.Within(socket, c.host.Abs(path))
	})
}

// resolved follows the links in as much of a path as exists. A socket is there only while its
// relay runs.
func resolved(path string) string {
	target, _ := new(disk.View).Resolve(path)
	return cmp.Or(target, path)
}

func (c *Checker) probeIsExcluded(sources stack) bool {
	inside := c.routes(true)
	for _, text := range sources.gather("sandbox.excludedCommands") {
		pattern := bashPattern(text)
		inside = slices.DeleteFunc(inside, func(t command) bool { return pattern.Allows(t.parsed) })
	}
	return len(inside) == 0
}
