package claude

import (
	"fmt"
	"os"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// socketVariable gives a hook the path of its session's inbox socket.
const socketVariable = "CLAUDE_CODE_MESSAGING_SOCKET"

// observedMode is a permission mode that a session was seen in, and when. Changing the mode with Shift+Tab
// writes nothing, so the latest sign can be out of date.
type observedMode struct {
	mode permissionMode
	at   time.Time
}

// noteMode runs in a hook. It writes the session's mode to a small file, the note, beside the
// session's inbox socket. The transcript has only the mode in which a turn began, and is written late.
func noteMode(h host.Host, mode permissionMode) {
	socket := h.Getenv(socketVariable)
	if socket == "" || mode == "" {
		return
	}
	// Hooks run in parallel, and the relay must not read half a note. The note needs no sync: if it
	// is lost, the relay takes the mode from the transcript.
	draft := fmt.Sprint(notePath(socket), ".", os.Getpid())
	_ = txn.WriteUnsynced(notePath(socket), draft, fmt.Append(nil, mode, " ", time.Now().Format(time.RFC3339Nano)))
}

func notePath(socket string) string { return socket + ".agent-relay" }

// notedMode returns the mode in the hook's note, or the zero value if no hook of this session has left one.
func (s session) notedMode() observedMode {
	text, _ := disk.ReadFile(notePath(s.Socket), maxSessionFile)
	mode, written, _ := strings.Cut(string(text), " ")
	at, err := time.Parse(time.RFC3339Nano, written)
	if err != nil || at.Before(s.started()) {
		return observedMode{}
	}
	return observedMode{permissionMode(mode), at}
}

// latestMode returns the mode in the transcript or in the hook's note, whichever is later. With
// neither, it returns the mode in which the session started.
func (s session) latestMode(seen transcriptState) permissionMode {
	latest := seen.mode
	if noted := s.notedMode(); noted.at.After(latest.at) {
		latest = noted
	}
	if latest.mode == "" {
		return s.settings.startingMode(seen.earlierMode)
	}
	return latest.mode
}
