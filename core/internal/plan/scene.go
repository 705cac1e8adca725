package plan

import (
	"errors"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Scene is a home folder with its records read.
type Scene struct {
	tool.Scene
	// Damage says which record is unreadable, or missing beside the other. Only a guided
	// uninstall gets past it.
	Damage error

	settingsFile, rulesFile disk.State
}

// Open reads the records. A foreign or newer one is an error.
func Open(h host.Host) (Scene, error) {
	if err := checkHome(h); err != nil {
		return Scene{}, err
	}
	s := Scene{Scene: tool.Scene{Host: h, Folder: host.FolderOf(h), View: &disk.View{}}}
	var err error
	if s.settingsFile, err = s.read(s.Folder.Settings(), func(path string, data []byte) (err error) {
		s.Stored.Settings, err = record.DecodeSettings(path, data)
		s.SetUp = err == nil
		return err
	}); err != nil {
		return Scene{}, err
	}
	if s.rulesFile, err = s.read(s.Folder.Rules(), func(path string, data []byte) (err error) {
		s.Stored.Rules, err = record.DecodeRules(path, data)
		return err
	}); err != nil {
		return Scene{}, err
	}

	switch {
	case s.Damage != nil || s.settingsFile.Exists() == s.rulesFile.Exists():
	case s.Stored.Unfinished != "":
		s.Stored.Rules = map[string][]string{} // a run stopped between the two records, when no rule was ours
	case s.SetUp:
		s.Damage = record.Missing(s.Folder.Rules())
	default:
		s.Damage = record.Missing(s.Folder.Settings())
	}
	return s, nil
}

func (s *Scene) read(path string, decode func(path string, data []byte) error) (disk.State, error) {
	state, err := s.View.Load(path, record.MaxSize)
	if err == nil && state.Exists() && state.Kind != disk.File {
		err = disk.ErrNotRegular
	}
	if err != nil {
		return state, problem.New(path, err, "Make this record readable, or move it away, then run the command again.")
	}
	if state.Exists() {
		if err = decode(path, state.Data); errors.Is(err, record.ErrDamaged) {
			s.Damage, err = err, nil
		}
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
	return nil
}

func ownsHome(h host.Host) bool {
	home, err := disk.Stat(h.Home() + string(filepath.Separator) + ".") // through a link
	return err == nil && home.Owner != nil && home.Owner.UID == h.UID
}
