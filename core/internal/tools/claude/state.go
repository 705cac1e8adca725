package claude

import "agentrelay.invalid/relay/core/internal/tool"

// state is Claude Code's part of the record.
type state struct {
	Logins         []string              `json:"logins,omitempty"`         // the folders to connect
	DeclinedLogins []string              `json:"declinedLogins,omitempty"` // and those not to offer again
	Files          map[string]loginState `json:"claudeFiles,omitempty"`    // by login folder
	// Rules are those that setup added, by settings file. It is nil when their record is lost.
	Rules map[string][]string `json:"rules,omitzero"`
}

// loginState is what setup found in one login, and what it added besides rules.
type loginState struct {
	FileExisted   bool   `json:"fileExisted"`
	BackupExisted bool   `json:"backupExisted"`
	FolderExisted bool   `json:"folderExisted"`
	Target        string `json:"target"`             // settings.json with links resolved
	Original      string `json:"original,omitempty"` // SHA-256 of the bytes first found
	Backup        string `json:"backup,omitempty"`   // SHA-256 of the backup that setup made

	Created        bool     `json:"created,omitempty"` // setup made the file, at first or in a repair
	Hooks          []string `json:"hooks,omitempty"`
	Containers     []string `json:"containers,omitempty"` // lists and objects made to hold our entries
	DirectDelivery bool     `json:"directDelivery,omitempty"`
}

func (s *state) setLogin(login string, entry loginState) {
	if s.Files == nil {
		s.Files = map[string]loginState{}
	}
	s.Files[login] = entry
}

// store records a login with the entries that are ours in its file.
func (s *state) store(login string, entry loginState, ours entries) {
	entry.Hooks = ours.hooks
	entry.DirectDelivery = ours.direct
	entry.Containers = ours.containers
	s.setLogin(login, entry)

	if s.Rules == nil {
		s.Rules = map[string][]string{}
	}
	s.Rules[settingsIn(login)] = ours.rules
	if len(ours.rules) == 0 {
		delete(s.Rules, settingsIn(login))
	}
}

// MovePaths implements tool.Mover. Hooks and rules keep their text, by which they are removed.
func (s *state) MovePaths(move func(string) string) {
	s.Logins = tool.MoveAll(s.Logins, move)
	s.DeclinedLogins = tool.MoveAll(s.DeclinedLogins, move)
	for login, entry := range s.Files {
		// A target that seems not to have moved may be the old home's file under its resolved name.
		if moved := move(entry.Target); moved != entry.Target {
			entry.Target = moved
		} else {
			entry.Target = ""
		}
		s.Files[login] = entry
	}
	s.Files = moveKeys(s.Files, move)
	s.Rules = moveKeys(s.Rules, move)
}

func moveKeys[V any](byPath map[string]V, move func(string) string) map[string]V {
	if byPath == nil {
		return nil
	}
	moved := map[string]V{}
	for path, value := range byPath {
		moved[move(path)] = value
	}
	delete(moved, "")
	return moved
}
