package store

import (
	"os"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/host"
)

// Exists reports whether the folder has a file in the store's place, with anything in it.
func Exists(folder host.Folder) bool { return !isUnused(folder.Messages()) }

// OpenToRead opens a store that no relay has open, and leaves its file as it is. For a store in an
// older format it returns a migrated copy, whose file has no name, so that a kill leaves nothing behind.
func OpenToRead(folder host.Folder) (*Store, error) {
	s, version, err := openExisting(folder, true)
	if err != nil || version == currentVersion {
		return s, err
	}
	defer s.Close()
	temp, err := os.CreateTemp("", "relay-messages-")
	if err != nil {
		return nil, err
	}
	defer temp.Close()
	copied, err := s.copyInto(temp)
	_ = os.Remove(temp.Name()) // it was made a moment ago
	if err != nil {
		return nil, err
	}
	copied.isUnnamed = true
	copied.current.NoSync, copied.current.NoGrowSync = true, true
	migrated := &Store{database: copied, folder: folder}
	if err := migrated.migrate(); err != nil {
		_ = migrated.Close()
		return nil, Explain(folder.Messages(), err)
	}
	return migrated, nil
}

func (d *database) copyInto(file *os.File) (*database, error) {
	err := d.view(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(file)
		return err
	})
	if err != nil {
		return nil, err
	}
	return openDatabase(file.Name(), false)
}
