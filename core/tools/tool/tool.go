// Package tool defines what the planner, the relay and the screens know of a coding tool, and holds
// the helpers that several tools share. The tools themselves are in the packages beside this one.
//
// Every tool implements [Tool], which is all that setup needs. Most do so through package kit.
// Setup calls Detect with an [Env] and gets a list of [Target] folders. It then calls Plan with a
// [Want] and gets a [Result]: the file changes, a [Report] on each file, and the [Grant] to show.
//
// A tool adds further abilities by implementing optional interfaces:
//
//   - [Finder] lists its running sessions, each with an [Inbox] that takes messages.
//   - [HookRunner] answers the hooks that it runs.
//   - [Respeller] has its sessions use another spelling of the probe's commands.
//   - [Vetoer] stops a command that our rule allowed over one of the person's.
//   - [MultiLogin] lets the person add a folder by hand.
//   - verify.Tool supports `relay verify`.
//
// The shared helpers are [SettingsFormat] and [Layers] for layered JSON settings, [Flags] for a
// running tool's command line, and [Transcript] for its log of a conversation.
package tool

// Tool detects one coding tool and plans the changes to its files. No method writes to the disk
// or changes its arguments.
type Tool interface {
	Info() Info
	// Detect lists the folders that could be connected. Those that `relay init --yes` would connect are ticked.
	Detect(Env, Request) Found
	// Plan returns the changes that take the files from their present state to the wanted one. An
	// uninstall wants nothing connected, so this one method sets up, repairs and removes.
	Plan(Env, Want) Result
	// Lookalikes lists the entries and files that look as if setup wrote them, but are not in the record.
	Lookalikes(Env, Found) []Lookalike
}

// List is a set of tools, in the order in which they are shown.
type List []Tool

// ByID returns the tool with an id, or nil.
func (l List) ByID(id string) Tool {
	for _, t := range l {
		if t.Info().ID == id {
			return t
		}
	}
	return nil
}

// IDs returns the id of each tool.
func (l List) IDs() (ids []string) {
	for _, t := range l {
		ids = append(ids, t.Info().ID)
	}
	return ids
}
