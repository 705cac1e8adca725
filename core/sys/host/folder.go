package host

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
)

// ProbeName is the file name of the probe: the copy of this program that sessions run.
const ProbeName = "agent-relay-probe"

// socketLimit is the size of a socket address on macOS, which counts a closing NUL.
const socketLimit = 104

// Folder is relay's own folder: ~/.agent-relay-setup, or AGENT_RELAY_HOME.
type Folder string

// FolderOf returns the folder that the environment names.
func FolderOf(h Host) Folder {
	return Folder(cmp.Or(h.PathFrom("AGENT_RELAY_HOME"), filepath.Join(h.Home(), ".agent-relay-setup")))
}

// WithFolder returns the host with another AGENT_RELAY_HOME.
func WithFolder(h Host, folder Folder) Host {
	h.Env = append(slices.Clip(h.Env), "AGENT_RELAY_HOME="+string(folder))
	return h
}

// FolderOfProbe returns the folder that an installed probe belongs to. Sessions need not inherit
// our variables, so only the probe's location can tell.
func FolderOfProbe(probe string) Folder {
	if note, err := disk.ReadFile(FolderNote(probe), 1<<16); err == nil {
		return Folder(strings.TrimSuffix(string(note), "\n"))
	}
	return Folder(filepath.Dir(filepath.Dir(probe)))
}

// FolderNote is the file that names the folder for a probe installed outside it.
func FolderNote(probe string) string { return probe + ".home" }

// ProbeIn is where the probe goes under an install folder.
func ProbeIn(dir string) string { return filepath.Join(dir, "bin", ProbeName) }

// Settings is the record's file of choices, and of what setup first found.
func (f Folder) Settings() string { return f.join("core-settings.json") }

// Rules is the record's file of the permission rules that setup added.
func (f Folder) Rules() string { return f.join("claude-permission-rules.json") }

// Originals holds the bytes of files as they were before setup, each named by its SHA-256.
func (f Folder) Originals() string { return f.join("originals") }

// Messages is the relay's store.
func (f Folder) Messages() string { return f.join("messages.db") }

// Attachments holds the files sent with messages.
func (f Folder) Attachments() string { return f.join("attachments") }

// Run holds the files that exist only while a relay runs, such as its socket.
func (f Folder) Run() string { return f.join("run") }

// Socket is the built-in relay's default address.
func (f Folder) Socket(uid int) string {
	if socket := filepath.Join(f.Run(), "relay.sock"); len(socket) < socketLimit {
		return socket
	}
	// Not TMPDIR: the permission rules contain this path, so it must not vary between sessions.
	sum := sha256.Sum256([]byte(f))
	return fmt.Sprintf("/tmp/agent-relay-%d-%x/relay.sock", uid, sum[:6])
}

func (f Folder) join(name string) string { return filepath.Join(string(f), name) }
