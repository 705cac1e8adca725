package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

const (
	// copyPattern matches the names that SaveFile gives: f, an id, a dash and the file's name.
	copyPattern = "f????????????-*"

	// uploadGrace is how long a copy may wait for its message to be stored.
	uploadGrace = time.Hour
)

// File is an attachment.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"` // safe in a path and on a terminal
	Size int64  `json:"size"`
}

// Path is where the store keeps its copy of a file.
func (s *Store) Path(file File) string {
	return filepath.Join(s.folder.Attachments(), file.ID+"-"+file.Name)
}

// SaveFile copies an attachment, ahead of the message that will carry it.
func (s *Store) SaveFile(name string, content io.Reader) (File, error) {
	file := File{ID: "f" + NewID(), Name: api.FileName(name)}
	if err := disk.EnsureFolder(s.folder.Attachments()); err != nil {
		return File{}, err
	}
	out, err := os.OpenFile(s.Path(file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return File{}, err
	}
	file.Size, err = io.Copy(out, content)
	if err := errors.Join(err, disk.Sync(out), out.Close(), disk.SyncFolder(s.folder.Attachments())); err != nil {
		s.Discard(file)
		return File{}, err
	}
	return file, nil
}

// Discard removes the copies made for a message that was then refused.
func (s *Store) Discard(copies ...File) {
	for _, file := range copies {
		_ = os.Remove(s.Path(file)) // what stays is an orphan, and goes later
	}
}

// Paths lists every file and folder of the current store, with each folder after its contents.
func Paths(folder host.Folder) ([]string, error) {
	paths, err := copies(folder)
	if state, _ := disk.Stat(folder.Attachments()); state.Kind == disk.Folder {
		paths = append(paths, folder.Attachments())
	}
	for _, path := range []string{txn.Temp(folder.Messages()), folder.Messages()} {
		if state, _ := disk.Stat(path); state.Kind == disk.File {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func copies(folder host.Folder) (paths []string, err error) {
	entries, err := os.ReadDir(folder.Attachments())
	if disk.IsAbsent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if ours, _ := filepath.Match(copyPattern, entry.Name()); ours && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder.Attachments(), entry.Name()))
		}
	}
	return paths, err
}

// removeOrphans removes the copies whose message has expired, or was cut short by a crash. It
// spares those that may belong to a store that was set aside.
func (s *Store) removeOrphans() error {
	spareUntil := lastSetAside(s.folder)
	paths, err := copies(s.folder)
	for _, path := range paths {
		id, _, _ := strings.Cut(filepath.Base(path), "-")
		if _, lookupErr := s.ByFile(id); !errors.Is(lookupErr, ErrNotFound) {
			continue
		}
		info, statErr := os.Lstat(path)
		if statErr == nil && time.Since(info.ModTime()) > uploadGrace && info.ModTime().After(spareUntil) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
