package core

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// proposeChoices returns the recorded choices with the probe and the socket that a setup would use:
// what the request names, else what was recorded, else the default.
func (s home) proposeChoices(request tool.Request) (record.Choices, error) {
	h, was := s.Host, s.stored.Choices
	choices := was

	external := cmp.Or(h.Abs(request.Probe), h.PathFrom("AGENT_RELAY_PROBE_PATH"))
	switch installDir := h.PathFrom("AGENT_RELAY_INSTALL_DIR"); {
	case external != "" && !request.BuiltInProbe:
		choices.Probe, choices.ExternalProbe = external, true
	case was.ExternalProbe && !request.BuiltInProbe:
	case installDir != "" || was.ExternalProbe || !s.SetUp:
		choices.Probe, choices.ExternalProbe = host.ProbeIn(cmp.Or(installDir, string(s.Folder))), false
	}

	switch builtIn := s.Folder.Socket(h.UID); {
	case request.Socket != "":
		choices.Socket = h.Abs(request.Socket)
	case !choices.ExternalProbe && (was.ExternalProbe || !s.SetUp):
		choices.Socket = builtIn
	case choices.ExternalProbe && (!s.SetUp || !was.ExternalProbe && was.Socket == builtIn):
		choices.Socket = cmp.Or(announcedSocket(h), usualSocket(h))
	}
	switch limit := len(unix.RawSockaddrUnix{}.Path) - 1; {
	case choices.Socket == "":
		return choices, problem.Usage("Agent Relay's socket is unknown here, as XDG_RUNTIME_DIR is not set", "Name it with --socket PATH.")
	case len(choices.Socket) > limit && !choices.ExternalProbe:
		return choices, problem.Usage(fmt.Sprintf("the socket's path has %d bytes, and this system allows %d", len(choices.Socket), limit),
			"Name a shorter one with --socket PATH.")
	}
	return choices, nil
}

// announcedSocket returns the socket that Agent Relay names in its own file, or "".
func announcedSocket(h host.Host) string {
	text, _ := disk.ReadFile(filepath.Join(h.Home(), ".agentworkforce/desktop/relay-socket"), 4096) // absent before its later releases
	if socket := strings.TrimSpace(string(text)); filepath.IsAbs(socket) {
		return socket
	}
	return ""
}

// usualSocket returns the socket that Agent Relay's documentation names.
func usualSocket(h host.Host) string {
	if h.OS == "darwin" {
		return filepath.Join(h.Home(), "Library/Application Support/com.agentrelay.desktop/run/relay.sock")
	}
	if runtime := h.PathFrom("XDG_RUNTIME_DIR"); runtime != "" {
		return filepath.Join(runtime, "agent-relay/relay.sock")
	}
	return ""
}
