package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	socketMode = 0o600
	socketHint = "Choose another place with `relay init --socket PATH`."
)

// ErrOpenToAll is why the relay refuses a socket's folder that has the wrong mode.
var ErrOpenToAll = errors.New("every user can write in the socket's folder")

// Listen binds the recorded socket for the user uid, in place of a dead one.
func (l *Lock) Listen(uid int) (net.Listener, error) {
	socket := l.Choices.Socket
	if err := ensurePrivate(filepath.Dir(socket), uid); err != nil {
		return nil, problem.New(filepath.Dir(socket), err, socketHint)
	}
	if err := removeDead(socket); err != nil {
		return nil, err
	}
	bound, err := (&net.ListenConfig{Control: makePrivate}).Listen(context.Background(), "unix", socket)
	if err != nil {
		return nil, problem.New(socket, errors.Unwrap(err), socketHint)
	}
	listener := bound.(*net.UnixListener)
	listener.SetUnlinkOnClose(false) // by then the path may be another server's
	l.socket, _ = os.Stat(socket)    // if it is gone already, StillNeeded says so
	if err := errors.Join(os.Chmod(socket, socketMode), l.announce()); err != nil {
		_ = listener.Close()
		return nil, problem.New("", err, folderHint)
	}
	return listener, nil
}

// makePrivate sets the mode that Linux gives the socket's file as it makes it. macOS goes by the
// umask alone, which Isolate has set.
func makePrivate(_, _ string, socket syscall.RawConn) error {
	return socket.Control(func(fd uintptr) { _ = syscall.Fchmod(int(fd), socketMode) })
}

// ensurePrivate creates the folder, which /tmp loses at a reboot, and checks it.
func ensurePrivate(folder string, uid int) error {
	if err := disk.EnsureFolder(folder); err != nil {
		return err
	}
	return CheckPrivate(folder, uid)
}

// CheckPrivate refuses a folder in which another user could replace the socket.
func CheckPrivate(folder string, uid int) error {
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(folder)
		if err != nil {
			return err
		}
		if belongsToAnotherUser(info, uid) {
			return fmt.Errorf("the socket's folder belongs to another user (uid %d)", owner(info))
		}
		if info.IsDir() && info.Mode()&0o002 != 0 && info.Mode()&fs.ModeSticky == 0 {
			return ErrOpenToAll
		}
	}
	return nil
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// belongsToAnotherUser trusts root, who owns /tmp and all of some mounted disks.
func belongsToAnotherUser(info fs.FileInfo, uid int) bool {
	return owner(info) != uid && owner(info) != 0
}

func dial(socket string) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	return conn.Close()
}

// isListening reports whether a server listens on the socket. One whose backlog is full counts too,
// on Linux; macOS gives the same error for that as for a dead socket.
func isListening(socket string) bool {
	err := dial(socket)
	return err == nil || errors.Is(err, syscall.EAGAIN)
}

// removeDead removes a socket on which nothing listens, and no other kind of file.
func removeDead(socket string) error {
	if info, err := os.Lstat(socket); err == nil && info.Mode().Type() == fs.ModeSocket && api.IsDown(dial(socket)) {
		return remove(socket)
	}
	return nil
}
