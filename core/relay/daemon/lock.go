package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const folderHint = "Run `relay status`, which says what to change."

// ErrRunning is returned by Claim when a relay already answers on the socket.
var ErrRunning = errors.New("a relay is already running")

// Lock is the right to be the folder's relay. It is a POSIX record lock, because the kernel
// names the holder of one, so that no stale pid is ever signalled. The holder must not open
// the file again: closing any descriptor would release the lock.
type Lock struct {
	Choices record.Choices // as they stood once the lock was held

	folder host.Folder
	file   *os.File
	socket fs.FileInfo // as it was bound
	record fs.FileInfo // as StillNeeded last read it
}

// LockPath is the file that the folder's relay holds locked.
func LockPath(folder host.Folder) string { return filepath.Join(folder.Run(), "relay.lock") }

// Claim makes this process the folder's relay. It waits for one that is starting or leaving.
func Claim(ctx context.Context, folder host.Folder) (*Lock, error) {
	giveUp := time.After(2 * defaultTimeout) // later than the timeout of the command that started this process
	for {
		choices, err := Choices(folder)
		if err != nil {
			return nil, err
		}
		if isListening(choices.Socket) {
			return nil, ErrRunning
		}
		file, err := tryLock(folder)
		if err != nil {
			return nil, problem.New(LockPath(folder), err, folderHint)
		}
		if file != nil {
			return recheckRecord(folder, file)
		}
		if other, running := Find(folder); running && other.hasLostSocket(choices.Socket) {
			if err := other.terminate(folder); err != nil {
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-giveUp:
			return nil, api.Explain(choices.Socket, api.ErrSilent)
		case <-time.After(10 * pollInterval):
		}
	}
}

// recheckRecord reads the record again. An uninstall marks the record and then looks for the lock's
// holder, so either it finds this process or this process sees its mark.
func recheckRecord(folder host.Folder, file *os.File) (*Lock, error) {
	choices, err := Choices(folder)
	if err != nil {
		// The uninstall may have removed the lock file and its folder before tryLock made them again.
		// The folder goes only if it is empty.
		_ = os.Remove(file.Name())
		_ = os.Remove(folder.Run())
		_ = file.Close()
		return nil, err
	}
	return &Lock{Choices: choices, folder: folder, file: file}, nil
}

// tryLock returns no file when another process has the lock.
func tryLock(folder host.Folder) (*os.File, error) {
	if err := disk.EnsureFolder(folder.Run()); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(LockPath(folder), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if err == nil && stillNamed(file) {
		return file, nil
	}
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		err = nil
	}
	return nil, errors.Join(err, file.Close())
}

// stillNamed reports whether others who open the path get this file.
func stillNamed(file *os.File) bool {
	held, err := file.Stat()
	return err == nil && isSameFile(file.Name(), held)
}

func isSameFile(path string, file fs.FileInfo) bool {
	named, err := os.Stat(path)
	return err == nil && os.SameFile(file, named)
}

// StillNeeded reports whether the lock still keeps other relays out, the socket still leads here,
// and the record still asks for this relay. It reads the record only when that has changed.
func (l *Lock) StillNeeded() bool {
	if !stillNamed(l.file) || !isSameFile(l.Choices.Socket, l.socket) {
		return false
	}
	now, err := os.Stat(l.folder.Settings())
	if err == nil && disk.Unchanged(l.record, now) {
		return true
	}
	l.record = now
	choices, err := Choices(l.folder)
	return err == nil && choices.Socket == l.Choices.Socket
}

// OpenLog opens the relay's log for appending.
func (l *Lock) OpenLog() (*os.File, error) {
	file, err := os.OpenFile(Log(l.folder), os.O_WRONLY|os.O_CREATE|os.O_APPEND|unix.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, problem.New(Log(l.folder), err, folderHint)
	}
	return file, nil
}

// OpenStore opens the folder's store. During a migration the lock file says so, for Upgrading.
func (l *Lock) OpenStore() (*store.Store, error) {
	return store.OpenNotifying(l.folder, l.AnnounceMigration)
}

// AnnounceMigration tells those who find the lock held why its holder does not listen yet.
func (l *Lock) AnnounceMigration() {
	_, _ = l.file.WriteAt([]byte(migrationNote(os.Getpid())), 0) // without it they only get a vaguer error
}

func migrationNote(pid int) string { return fmt.Sprintf("migrating %d\x00", pid) }

// Release gives the lock up, and removes the socket unless another server has taken it.
func (l *Lock) Release() error { return errors.Join(removeDead(l.Choices.Socket), l.file.Close()) }

// announce tells those who find the lock held where its holder listens.
func (l *Lock) announce() error {
	_, err := l.file.WriteAt(fmt.Appendf(nil, "%d %s\x00", os.Getpid(), l.Choices.Socket), 0)
	return err
}
