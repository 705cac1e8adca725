package claude

import (
	"cmp"
	"os"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// leastVersion is the first Claude Code with an inbox.
const leastVersion = "2.1.224"

// inboxStartTimeout is how long a new session may take to open its inbox.
const inboxStartTimeout = 30 * time.Second

// unreachable says why the session can take no message at all. It returns the zero value if the session can.
func (s session) unreachable() tool.Obstacle {
	switch {
	case s.Foreign:
		return tool.Obstacle{
			Cause: "it and the relay are in different containers or machines, which share this home",
			Hint: "Run `relay init --yes` where the session runs, which moves the relay there, or give each side its own home. " +
				"If the session has ended, delete " + s.Path + ".",
		}
	case s.Socket == "" && tool.IsOlder(s.Version, leastVersion):
		return tool.Outdated("Claude Code", s.Version, leastVersion)
	case s.Protocol != inboxProtocol:
		return tool.Obstacle{Cause: "its Claude Code has no inbox that this relay can write to", Hint: "Update Claude Code and relay, then restart the session."}
	case s.Socket == "":
		return tool.Obstacle{Cause: "it has no inbox, as when it is started with --bare", Hint: "Restart it without --bare."}
	case time.Since(s.started()) > inboxStartTimeout:
		return s.Check()
	}
	return tool.Obstacle{}
}

// Check implements tool.InboxChecker. The socket is in a temporary folder, which the system may clean out.
func (s session) Check() tool.Obstacle {
	if s.hasSocket() {
		return tool.Obstacle{}
	}
	return tool.Obstacle{Refuses: true, Cause: "its inbox, " + s.Socket + ", is gone", Hint: "Unless it is just starting, restart the session."}
}

func (s session) started() time.Time {
	if s.StartedAt == 0 {
		return s.Written
	}
	return time.UnixMilli(s.StartedAt)
}

func (s session) hasSocket() bool {
	_, err := os.Stat(s.Socket)
	return err == nil
}

// Obstacle implements tool.Inbox. A setting that refuses messages is reported before one that holds them.
func (s session) Obstacle(h host.Host) tool.Obstacle {
	settings := s.readSettings(h) // they may have changed since the scan
	found := settings.denial(s.speller.Read("REF"))
	for _, setting := range settings.inbound() {
		if !found.Refuses {
			found = tool.Obstacle{Refuses: setting.Code == "inbound-refused", Cause: "see crossSessionInbound in " + setting.Path, Hint: setting.Hint}
		}
	}
	return cmp.Or(found, s.heldForItsMode())
}
