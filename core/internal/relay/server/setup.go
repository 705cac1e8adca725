package server

import (
	"io/fs"
	"os"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// setup is the record and what follows from it. Decoding it would be most of a request's work.
type setup struct {
	record.Record
	file          fs.FileInfo                  // as it was just before it was read
	recordFolders map[string]map[string]string // by connected tool; see tool.RecordKeeper
}

// currentSetup reads the record only when its file has changed.
func (s *server) currentSetup() (*setup, error) {
	file, _ := os.Stat(s.folder.Settings()) // reading it gives the cause
	if known := s.setup.Load(); known != nil && disk.Unchanged(known.file, file) {
		return known, nil
	}
	stored, err := daemon.Record(s.folder)
	if err != nil {
		return nil, err
	}
	current := &setup{Record: stored, file: file, recordFolders: map[string]map[string]string{}}
	for _, id := range stored.Choices.Tools {
		if keeper, keepsRecords := tools.ByID(id).(tool.RecordKeeper); keepsRecords {
			current.recordFolders[id] = keeper.RecordFolders(tool.EnvOf(s.host, s.folder, stored, id))
		}
	}
	s.setup.Store(current)
	return current, nil
}
