package store

import (
	"bytes"
	"errors"
	"os"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// recordStart is how a stored message begins.
const recordStart = `{"id":`

// blankCopies overwrites the text and the attachments' names of some messages in a store that was set
// aside. That store has them if it was replaced with a backup of itself. It may hold the only copy of
// other messages, so it is not deleted, and bbolt cannot open it, so its bytes are searched.
func (s *Store) blankCopies(path string, ids IDSet) (err error) {
	defer func() {
		if err != nil {
			err = problem.New(path, err, "It may have a copy of these messages, so none was deleted. Make it writable, or remove it.")
		}
	}()
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // there are no bytes to search
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	defer unix.Munmap(data) //nolint:errcheck // it was mapped above
	for at := 0; ; at++ {
		skipped := bytes.Index(data[at:], []byte(recordStart))
		if skipped < 0 {
			break
		}
		at += skipped
		if !s.isCopyOfAny(data[at:], ids) {
			continue
		}
		for _, field := range gjson.GetManyBytes(data[at:], "text", "files") {
			if len(field.Raw) > 2 { // spaces between the quotes or the brackets keep it JSON
				_, writeErr := file.WriteAt(bytes.Repeat([]byte{' '}, len(field.Raw)-2), int64(at+field.Index+1))
				err = errors.Join(err, writeErr)
			}
		}
	}
	// The file's date says which attachments may belong to it; see removeOrphans.
	return errors.Join(err, disk.Sync(file), os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// isCopyOfAny goes by a record's date too, because a new store gives out the same ids again.
func (s *Store) isCopyOfAny(record []byte, ids IDSet) bool {
	id := gjson.GetBytes(record, "id")
	if id.Type != gjson.Number || !ids.Has(id.Uint()) {
		return false
	}
	m, err := s.Message(id.Uint())
	sent, ok := sentAt(record)
	return err == nil && ok && sent.Equal(m.Sent)
}
