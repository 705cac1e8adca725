package claude

import (
	"fmt"
	"os"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// sign is evidence of a session's permission mode. Shift+Tab leaves none by itself.
type sign struct {
	mode Mode
	at   time.Time
}

// noteMode is for a hook to leave its session's mode beside that session's inbox. The transcript
// has only the mode in which a turn began, and is written late.
func noteMode(h host.Host, mode Mode) {
	socket := h.Getenv("CLAUDE_CODE_MESSAGING_SOCKET")
	if socket == "" || mode == "" {
		return
	}
	// Hooks run side by side, and the relay must not meet half a note. If this fails, the transcript remains.
	draft := fmt.Sprint(notePath(socket), ".", os.Getpid())
	if os.WriteFile(draft, fmt.Append(nil, mode, " ", time.Now().Format(time.RFC3339Nano)), 0o600) != nil || os.Rename(draft, notePath(socket)) != nil {
		_ = os.Remove(draft)
	}
}

func notePath(socket string) string { return socket + ".agent-relay" }

// notedMode returns the zero sign if no hook of this session has left one.
func (s session) notedMode() sign {
	text, _ := disk.ReadFile(notePath(s.Socket), maxRecord)
	mode, written, _ := strings.Cut(string(text), " ")
	at, err := time.Parse(time.RFC3339Nano, written)
	if err != nil || at.Before(s.started()) {
		return sign{}
	}
	return sign{Mode(mode), at}
}

// latestMode goes by the later of the transcript and the hook's note, and without either by how
// the session was started.
func (s session) latestMode(seen progress) Mode {
	latest := seen.mode
	if noted := s.notedMode(); noted.at.After(latest.at) {
		latest = noted
	}
	if latest.mode == "" {
		return s.settings.StartingMode(seen.earlierMode)
	}
	return latest.mode
}
