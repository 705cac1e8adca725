package claude

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/tools/tool"
)

// state is Claude Code's part of the record.
type state struct {
	Logins         []string              `json:"logins,omitempty"`         // the folders to connect
	DeclinedLogins []string              `json:"declinedLogins,omitempty"` // and those not to offer again
	Files          map[string]loginState `json:"claudeFiles,omitempty"`    // by login folder
	// Rules are those that setup added, by settings file. It is nil when their record is lost.
	Rules map[string][]string `json:"rules,omitzero"`
}

// loginState is what setup remembers of one login. The record's format has a field for each kind of
// entry, so Memory.Entries is stored empty: files and setFiles convert between the two.
type loginState struct {
	jsonfile.Memory
	Hooks          []string `json:"hooks,omitempty"`
	Containers     []string `json:"containers,omitempty"`
	DirectDelivery bool     `json:"directDelivery,omitempty"`
}

// files gathers the entries from both of the record's files: the rules are kept apart from the rest.
func (s *state) files() jsonfile.State {
	files := jsonfile.State{}
	for login, stored := range s.Files {
		for _, command := range stored.Hooks {
			list := sessionHooksPath
			if strings.Contains(command, " relay "+VerbReplyHook+" ") {
				list = replyHooksPath
			} else if strings.Contains(command, " relay "+VerbFYIHook+" ") {
				list = fyiHooksPath
			}
			stored.Entries = append(stored.Entries, jsonfile.Entry{Kind: jsonfile.Hook, Path: list, Text: command})
		}
		for _, path := range stored.Containers {
			stored.Entries = append(stored.Entries, jsonfile.Entry{Kind: jsonfile.Container, Path: path})
		}
		if stored.DirectDelivery {
			stored.Entries = append(stored.Entries, directEntry)
		}
		files[login] = stored.Memory
	}
	for path, rules := range s.Rules {
		memory := files[filepath.Dir(path)]
		memory.Entries = append(memory.Entries, jsonfile.Entries(jsonfile.Rule, allowPath, rules...)...)
		files[filepath.Dir(path)] = memory
	}
	return files
}

// setFiles is the reverse of files.
func (s *state) setFiles(files jsonfile.State) {
	s.Files = map[string]loginState{}
	clear(s.Rules)
	for login, memory := range files {
		stored := loginState{Memory: memory}
		stored.Entries = nil
		for _, entry := range memory.Entries {
			switch entry.Kind {
			case jsonfile.Hook:
				stored.Hooks = append(stored.Hooks, entry.Text)
			case jsonfile.Container:
				stored.Containers = append(stored.Containers, entry.Path)
			case jsonfile.Setting:
				stored.DirectDelivery = true
			case jsonfile.Rule:
				if s.Rules == nil {
					s.Rules = map[string][]string{}
				}
				s.Rules[jsonfile.PathIn(login)] = append(s.Rules[jsonfile.PathIn(login)], entry.Text)
			}
		}
		s.Files[login] = stored
	}
}

func (s *state) updateFiles(change func(jsonfile.State) jsonfile.State) {
	s.setFiles(change(s.files()))
}

// Folders implements tool.State.
func (s *state) Folders() []string { return slices.Collect(maps.Keys(s.Files)) }

// MovePaths implements tool.State.
func (s *state) MovePaths(move func(string) string) {
	s.Logins = tool.MoveAll(s.Logins, move)
	s.DeclinedLogins = tool.MoveAll(s.DeclinedLogins, move)
	s.setFiles(s.files().Moved(move))
}
