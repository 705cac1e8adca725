package core

import (
	"cmp"
	"errors"
	"strings"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// followMove translates the record's paths to the home in use, which may have been renamed, copied
// or reached by another spelling since the record was saved.
func (s *home) followMove(tools []tool.Tool) error {
	then := s.stored.SavedAt(s.place())
	// If only the spelling differs, the recorded spelling is kept, because the rules are written in it.
	if disk.SameFile(then.Home, s.Host.Home()) {
		s.Host = host.WithHome(s.Host, then.Home)
	}
	if disk.SameFile(string(then.Folder), string(s.Folder)) {
		s.Folder = then.Folder
	}
	if then == s.place() {
		return nil
	}
	if then.Folder == s.Folder && disk.IsFolder(then.Home) {
		return problem.New(string(s.Folder), errors.New("this folder holds the setup of another home, "+then.Home),
			"Set HOME to that home, or AGENT_RELAY_HOME to a folder for this one.")
	}
	m := move{from: then, to: s.place()}
	m.copied = then.Folder != s.Folder && s.View.Kind(then.Folder.Settings()) == disk.File
	if m.copied && then.Home == s.Host.Home() {
		return problem.New(string(s.Folder), errors.New("this folder is a copy of "+string(then.Folder)+", which still holds the setup"),
			"Set AGENT_RELAY_HOME to that folder, or move it instead of copying it.")
	}
	if m.copied {
		s.CopiedFrom = then.Home
	}
	s.formerFolder = then.Folder
	s.stored = m.record(s.stored, tools, s.Host.UID)
	s.Recorded = s.stored.Choices
	return nil
}

func (s *home) place() record.Place { return record.Place{Home: s.Host.Home(), Folder: s.Folder} }

// move translates the paths in a record from where it was saved to where it is now.
type move struct {
	from, to record.Place
	copied   bool // the setup is still in use at the old place
}

// path returns where a recorded path is now. In a copied home, a path outside the home still
// belongs to the original setup, and becomes "".
func (m move) path(path string) string {
	for _, pair := range [][2]string{{string(m.from.Folder), string(m.to.Folder)}, {m.from.Home, m.to.Home}} {
		if disk.Within(path, pair[0]) {
			return pair[1] + strings.TrimPrefix(path, pair[0])
		}
	}
	if m.copied {
		return ""
	}
	return path
}

func (m move) record(r record.Record, tools []tool.Tool, uid int) record.Record {
	r = r.Clone()
	if r.Place.Folder != "" {
		r.Place = m.to
	}
	r.Probes = tool.MoveAll(r.Probes, m.path)
	r.Sockets = tool.MoveAll(r.Sockets, m.path)
	r.Folders = tool.MoveAll(r.Folders, m.path)
	r.Choices = m.choices(r.Choices, uid)
	for _, t := range tools {
		info := t.Info()
		state := info.NewState()
		_ = r.Parts[info.ID].Decode(state) // checkParts has decoded it before
		state.MovePaths(m.path)
		r.Parts[info.ID] = record.PartOf(state)
	}
	return r
}

func (m move) choices(c record.Choices, uid int) record.Choices {
	if c.ExternalProbe {
		m.copied = false // an external probe belongs to neither home, so both go on using it
	} else if c.Socket == m.from.Folder.Socket(uid) {
		c.Socket = ""
	}
	c.Probe = cmp.Or(m.path(c.Probe), host.ProbeIn(string(m.to.Folder)))
	c.Socket = cmp.Or(m.path(c.Socket), m.to.Folder.Socket(uid))
	return c
}
