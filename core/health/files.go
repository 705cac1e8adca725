package health

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// minFreeSpace is enough free space to start the relay and store a short message, in bytes.
const minFreeSpace = 256 << 10

const otherSocketHint = "Choose another place with `relay init --yes --socket PATH`."

// checkFiles looks at each path that the relay opens. The relay makes those that are missing.
func (e *exam) checkFiles() {
	const regular = 0
	for _, want := range []struct {
		path string
		kind fs.FileMode
		name string
	}{
		{string(e.folder), fs.ModeDir, "folder"},
		{e.folder.Run(), fs.ModeDir, "working folder"},
		{e.folder.Attachments(), fs.ModeDir, "folder for attachments"},
		{e.folder.Messages(), regular, "message store"},
		{daemon.LockPath(e.folder), regular, "lock"},
		{daemon.Log(e.folder), regular, "log"},
		{e.socket, fs.ModeSocket, "socket"},
	} {
		if !disk.Exists(want.path) {
			continue
		}
		info, err := os.Stat(want.path)
		if err != nil || info.Mode().Type() != want.kind {
			e.Findings.Fault("file-in-the-way", want.path, "Something else stands where the relay's "+want.name+" belongs.", "Move it away: "+moveAwayCommand(want.path)+".")
			continue
		}
		e.checkAccess(want.path, info)
	}
}

func (e *exam) checkAccess(path string, info fs.FileInfo) {
	need := uint32(unix.R_OK | unix.W_OK)
	if info.IsDir() {
		need |= unix.X_OK
	}
	err := unix.Access(path, need)
	switch owner := int(info.Sys().(*syscall.Stat_t).Uid); {
	case err == nil:
	case !errors.Is(err, unix.EACCES):
		e.Findings.Fault("file-not-writable", path, fmt.Sprintf("The relay cannot write here: %v.", err),
			"Make the disk writable, or set up again with AGENT_RELAY_HOME on another.")
	case owner != e.host.UID:
		e.Findings.Fault("file-of-another-user", path, fmt.Sprintf("This belongs to another user (uid %d), as after a command under sudo, so the relay cannot use it.", owner),
			fmt.Sprintf("Run `sudo chown -R %d %s`.", e.host.UID, grant.Quote(path)))
	default:
		e.Findings.Fault("file-not-writable", path, "The relay may not read and write this.", fmt.Sprintf("Run `chmod u+rwX %s`.", grant.Quote(path)))
	}
}

// checkSocketFolder applies the rules by which the relay refuses to listen.
func (e *exam) checkSocketFolder() {
	dir := filepath.Dir(e.socket)
	isOurs := strings.HasPrefix(e.socket, string(e.folder)+"/")
	switch err := daemon.CheckPrivate(dir, e.host.UID); {
	case disk.IsAbsent(err) && dir != e.folder.Run() && !disk.Exists(filepath.Dir(dir)): // the relay makes the socket's folder itself, but only setup makes the folders above it
		e.Findings = append(e.Findings, problem.Drift("socket-folder-missing", dir, "The socket's folder is gone."))
	case disk.IsAbsent(err):
	case errors.Is(err, daemon.ErrOpenToAll) && isOurs:
		e.Findings.Fault("socket-folder-unsafe", dir, refusalToListen(err), fmt.Sprintf("Run `chmod 700 %s`.", grant.Quote(dir)))
	case err != nil:
		e.Findings.Fault("socket-folder-unsafe", dir, refusalToListen(err), otherSocketHint)
	case !isOurs && (!disk.IsFolder(dir) || unix.Access(dir, unix.W_OK|unix.X_OK) != nil):
		e.Findings.Fault("file-not-writable", dir, "The relay cannot make its socket here.", otherSocketHint)
	}
}

func refusalToListen(err error) string {
	return fmt.Sprintf("The relay will not listen here: %v.", err)
}

func (e *exam) checkFreeSpace() {
	if disk.Exists(string(e.folder)) && disk.LacksRoom(string(e.folder), minFreeSpace) {
		e.Findings.Fault(api.CodeDiskFull, string(e.folder), "The disk is full, so messages cannot be stored.", "Free some space on it.")
	}
}

// checkPrivacy warns if other users can open relay's folder. Setup does not repair that: the folder
// may hold more than ours, so its mode is the person's to change.
func (e *exam) checkPrivacy() {
	info, err := os.Stat(string(e.folder))
	if err != nil || info.Mode()&0o077 == 0 {
		return
	}
	e.Findings.Warn("folder-not-private", string(e.folder), fmt.Sprintf("Other users can open relay's folder (mode %04o).", info.Mode().Perm()),
		fmt.Sprintf("Run `chmod 700 %s`.", grant.Quote(string(e.folder))))
}
