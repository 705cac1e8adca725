package tool

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/sys/disk"
)

// maxOriginal bounds a saved original; nothing larger is ever edited.
const maxOriginal = 2 << 20

// SaveOriginal plans to back up a file's contents in relay's folder, so that an uninstall can restore
// them. It returns the digest that finds the backup, which is kept while the tool's state holds that digest.
func (w *Writes) SaveOriginal(data []byte) string {
	digest := disk.Digest(data)
	w.Originals[digest] = data
	return digest
}

// OriginalPath is where the bytes with that digest are kept.
func (e Env) OriginalPath(digest string) string { return filepath.Join(e.Folder.Originals(), digest) }

// SavedOriginal returns the state of the file that should hold the bytes with that digest.
func (e Env) SavedOriginal(digest string) (disk.State, error) {
	return e.View.Load(e.OriginalPath(digest), maxOriginal)
}

// Original returns saved bytes, unless they are gone or no longer match their digest.
func (e Env) Original(digest string) ([]byte, bool) {
	if digest == "" {
		return nil, false
	}
	saved, err := e.SavedOriginal(digest)
	return saved.Data, err == nil && saved.Kind == disk.File && disk.Digest(saved.Data) == digest
}
