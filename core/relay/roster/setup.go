package roster

import (
	"io/fs"
	"os"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// setup caches the setup record and what follows from it. Decoding the record would be most of a
// request's work.
type setup struct {
	record.Record
	host           host.Host
	folder         host.Folder
	file           fs.FileInfo                  // as it was just before it was read
	sessionFolders map[string]map[string]string // by connected tool; see tool.SessionFileKeeper
}

func (s *setup) env(toolID string) tool.Env {
	return tool.EnvOf(s.host, s.folder, s.Record, toolID)
}

// currentSetup reads the record only when its file has changed.
func (r *Roster) currentSetup() (*setup, error) {
	file, _ := os.Stat(r.config.Folder.Settings()) // if that fails, daemon.Record reports why
	if known := r.setup.Load(); known != nil && disk.Unchanged(known.file, file) {
		return known, nil
	}
	stored, err := daemon.Record(r.config.Folder)
	if err != nil {
		return nil, err
	}
	current := &setup{Record: stored, host: r.config.Host, folder: r.config.Folder, file: file, sessionFolders: map[string]map[string]string{}}
	for _, id := range stored.Choices.Tools {
		if keeper, keepsSessionFiles := r.config.Tools.ByID(id).(tool.SessionFileKeeper); keepsSessionFiles {
			current.sessionFolders[id] = keeper.SessionFolders(current.env(id))
		}
	}
	r.setup.Store(current)
	return current, nil
}
