package roster

import (
	"io/fs"
	"os"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// setup is the record and what follows from it. Decoding it would be most of a request's work.
type setup struct {
	record.Record
	shared        Shared
	file          fs.FileInfo                  // as it was just before it was read
	recordFolders map[string]map[string]string // by connected tool; see tool.SessionFileKeeper
}

func (s *setup) env(toolID string) tool.Env {
	return tool.EnvOf(s.shared.Host, s.shared.Folder, s.Record, toolID)
}

// currentSetup reads the record only when its file has changed.
func (r *Roster) currentSetup() (*setup, error) {
	file, _ := os.Stat(r.shared.Folder.Settings()) // reading it gives the cause
	if known := r.setup.Load(); known != nil && disk.Unchanged(known.file, file) {
		return known, nil
	}
	stored, err := daemon.Record(r.shared.Folder)
	if err != nil {
		return nil, err
	}
	current := &setup{Record: stored, shared: r.shared, file: file, recordFolders: map[string]map[string]string{}}
	for _, id := range stored.Choices.Tools {
		if keeper, keepsRecords := tools.ByID(id).(tool.SessionFileKeeper); keepsRecords {
			current.recordFolders[id] = keeper.SessionFolders(current.env(id))
		}
	}
	r.setup.Store(current)
	return current, nil
}
