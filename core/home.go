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

// home is a home folder with its records read.
type home struct {
	tool.Env // with no tool's state
	Stored   record.Record
	// Damage says which record is unreadable, or missing beside the other. Only a guided
	// uninstall gets past it.
	Damage error
	// Unlinked names a link whose other end is being removed in the same run.
	Unlinked string

	formerFolder            host.Folder // where relay's folder was, if the home has moved since the last run
	settingsFile, rulesFile disk.State
}

// openHome reads the records. A foreign or newer one is an error.
func openHome(h host.Host, tools []tool.Tool) (home, error) {
	if err := checkHome(h); err != nil {
		return home{}, err
	}
	s := home{Env: tool.Env{Host: h, Folder: host.FolderOf(h), View: &disk.View{}}}
	var err error
	s.settingsFile, err = s.read(s.Folder.Settings(), func(path string, data []byte) error {
		stored, err := record.DecodeSettings(path, data)
		if err == nil {
			err = checkParts(path, stored, tools)
		}
		if err == nil {
			s.Stored = stored
			s.Recorded = stored.Choices
			s.SetUp = true
		}
		return err
	})
	if err != nil {
		return home{}, err
	}
	s.rulesFile, err = s.read(s.Folder.Rules(), func(path string, data []byte) error {
		rules, err := record.DecodeRules(path, data)
		if err == nil {
			s.Stored = s.Stored.WithRules(rules)
		}
		return err
	})
	if err != nil {
		return home{}, err
	}

	switch {
	case s.Damage != nil || s.settingsFile.Exists() == s.rulesFile.Exists():
	case s.Stored.Unfinished != "":
		s.Stored = s.Stored.WithRules([]byte("{}")) // a run stopped between the two records, when no rule was ours
	case s.SetUp:
		s.Damage = record.Missing(s.Folder.Rules())
	default:
		s.Damage = record.Missing(s.Folder.Settings())
	}
	if s.SetUp {
		err = s.followMove(tools)
	}
	return s, err
}

// For returns what a tool sees of the home.
func (s home) For(t tool.Tool) tool.Env {
	env := s.Env
	env.State = s.Stored.Parts[t.Info().ID]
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

func (s *home) read(path string, decode func(path string, data []byte) error) (disk.State, error) {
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
		s.Damage = err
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
	state, err := disk.Stat(folder + string(filepath.Separator) + ".") // through a link
	if err != nil || state.Owner == nil {
		return 0, false
	}
	return state.Owner.UID, true
}
