package core

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// home is a home folder, with the record that relay keeps there. Each file that a step depends on
// is read through its View, by which Apply later notices a file that has changed.
type home struct {
	tool.Env // with no tool's state
	stored   record.Record
	// damage says which of the record's two files is unreadable or missing. The only plan that can
	// then be made is an uninstall in which the person chooses what to remove.
	damage error

	formerFolder            host.Folder // where relay's folder was, if the home has moved since the last run
	settingsFile, rulesFile disk.State
}

// openHome reads the record. A record of another program, or of a newer relay, is an error.
func openHome(h host.Host, tools []tool.Tool) (home, error) {
	if err := checkHome(h); err != nil {
		return home{}, err
	}
	s := home{Env: tool.Env{Host: h, Folder: host.FolderOf(h), View: &disk.View{}}}
	var err error
	s.settingsFile, err = s.readRecordFile(s.Folder.Settings(), func(path string, data []byte) error {
		stored, err := record.DecodeSettings(path, data)
		if err == nil {
			err = checkParts(path, stored, tools)
		}
		if err == nil {
			s.stored = stored
			s.Recorded = stored.Choices
			s.SetUp = true
		}
		return err
	})
	if err != nil {
		return home{}, err
	}
	s.rulesFile, err = s.readRecordFile(s.Folder.Rules(), func(path string, data []byte) error {
		rules, err := record.DecodeRules(path, data)
		if err == nil {
			s.stored = s.stored.WithRules(rules)
		}
		return err
	})
	if err != nil {
		return home{}, err
	}

	switch {
	case s.damage != nil || s.settingsFile.Exists() == s.rulesFile.Exists():
	case s.stored.Unfinished != "":
		s.stored = s.stored.WithRules([]byte("{}")) // a run stopped between the two files, at a moment when no rule was ours
	case s.SetUp:
		s.damage = record.Missing(s.Folder.Rules())
	default:
		s.damage = record.Missing(s.Folder.Settings())
	}
	if s.SetUp {
		err = s.followMove(tools)
	}
	return s, err
}

// envFor returns what a tool sees of the home.
func (s home) envFor(t tool.Tool) tool.Env {
	env := s.Env
	env.State = s.stored.Parts[t.Info().ID]
	return env
}

// checkParts refuses a record that some tool cannot read, or that holds an unknown tool's
// files, which an uninstall would leave behind.
func checkParts(path string, stored record.Record, tools []tool.Tool) error {
	for id, part := range stored.Parts {
		at := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Info().ID == id })
		if at < 0 {
			return record.Newer(path, fmt.Sprintf("it connects %q", id))
		}
		if err := part.Decode(tools[at].Info().NewState()); err != nil {
			return record.Damaged(path, err)
		}
	}
	return nil
}

// readRecordFile decodes one of the record's files if it exists. Damage is noted, and is no error.
func (s *home) readRecordFile(path string, decode func(path string, data []byte) error) (disk.State, error) {
	state, err := s.View.Load(path, record.MaxSize)
	if err == nil && state.Exists() && state.Kind != disk.File {
		err = disk.ErrNotRegular
	}
	if err != nil {
		return state, problem.New(path, err, "Make this record readable, or move it away, then run the command again.")
	}
	if !state.Exists() {
		return state, nil
	}
	err = decode(path, state.Data)
	if errors.Is(err, record.ErrDamaged) {
		s.damage = err
		return state, nil
	}
	return state, err
}

// checkHome refuses a home folder in which this run would leave files that its owner cannot use.
func checkHome(h host.Host) error {
	if !disk.IsFolder(h.Home()) {
		return problem.New(h.Home(), errors.New("HOME does not name a folder"), "Set HOME to the full path of your home folder.")
	}
	elevated := slices.ContainsFunc([]string{"SUDO_UID", "SUDO_USER", "DOAS_USER"}, func(name string) bool { return h.Getenv(name) != "" })
	if elevated && !ownsHome(h) {
		return problem.New(h.Home(), errors.New("this home folder is another user's, and relay is running under sudo"),
			"Run it as that user, without sudo.")
	}
	folder := string(host.FolderOf(h))
	if owner, known := ownerOf(folder); known && owner != h.UID && owner != 0 {
		return problem.New(folder, errors.New("relay's folder is another user's"), "Run relay as that user.")
	}
	return nil
}

func ownsHome(h host.Host) bool {
	owner, known := ownerOf(h.Home())
	return known && owner == h.UID
}

func ownerOf(folder string) (uid int, known bool) {
	state, err := disk.Stat(folder + string(filepath.Separator) + ".") // through a symlink
	if err != nil || state.Owner == nil {
		return 0, false
	}
	return state.Owner.UID, true
}
