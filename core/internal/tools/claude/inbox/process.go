package inbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/tool"
)

var _ tool.Lead = session{}

// Leads implements tool.Lead. A teammate in a pane of its own keeps no record.
func (s session) Leads(arguments []string) bool {
	const flag = "--parent-session-id"
	at := slices.Index(arguments, flag)
	return at >= 0 && at+1 < len(arguments) && arguments[at+1] == s.ID || slices.Contains(arguments, flag+"="+s.ID)
}

// isCopy reports whether the record came with a copy of a home: its process keeps another, in the
// login that it was started with. After a move there is no other.
func (s session) isCopy() bool {
	launch := s.Process.Launch()
	login := cmp.Or(launch.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(launch.Getenv("HOME"), ".claude"))
	if !filepath.IsAbs(login) {
		return false
	}
	_, err := os.Stat(filepath.Join(Folder(login), filepath.Base(s.Path)))
	return err == nil && !disk.SameFile(Folder(login), filepath.Dir(s.Path))
}
