// Package tool is what the planner, the relay and the screens know of a coding tool.
//
// Every tool implements [Tool]. It adds what else it can do by also implementing [Finder],
// [Respeller], [HookRunner], [MultiLogin] or verify.Tool.
package tool

import "agentrelay.invalid/relay/core/sys/host"

// Tool finds one coding tool and plans its files. No method writes, or changes what it is given.
type Tool interface {
	Info() Info
	// Detect lists what could be connected, ticked as a run with no questions would have it.
	Detect(Env, Request) Found
	// Plan returns what it takes to get from the disk to what is wanted. An uninstall wants
	// nothing connected, so that one routine sets up, repairs and removes.
	Plan(Env, Want) Result
	// Lookalikes lists entries that resemble ours and that no record accounts for.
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

// Info is what holds for a tool on every machine.
type Info struct {
	ID      string // in flags, records, routes and session names
	Title   string
	Program string   // its command
	Joins   string   // a sentence on when a session can first be messaged
	Options []Option // all that Detect may offer; each gets a pair of flags

	// Proves and MultiLogin say that the tool implements verify.Tool and MultiLogin. A tool does not
	// set them itself: tools.Infos does.
	Proves, MultiLogin bool

	NewState func() State
	// NeedsBuiltIn says why the tool cannot go with an external probe. It is empty if it can.
	NeedsBuiltIn string
	// Output is measured with the real tool. A longer text is handed over in pages.
	Output Output
	// AwaitRead is for a tool that loses whatever it has not read of a command's output when the command
	// ends. It returns once the tool has read that many bytes, or at once outside its sessions.
	AwaitRead func(h host.Host, bytes int)
	// Polls is set when a plugin reports the tool's sessions, at POST /<id>/poll.
	Polls bool
	// PollsFromChild is set when each conversation has its own plugin, in a child of the window's process.
	PollsFromChild bool
	// CannotBeWoken is set when only its hooks can collect a message, at a prompt or a tool's result.
	CannotBeWoken bool
	// SessionVariable names the variable that holds a Session's Token in its commands.
	SessionVariable string
}

// Output is the most that a tool shows its model of what one command prints, with its settings as
// they come. Past that it cuts the text, or moves it to a file that the model must ask to read.
type Output struct {
	Bytes int
	Lines int // 0 is no limit
	// MayBeDamaged is set when the tool can damage even that much. A message then counts as read only once
	// a hook has named it in api.HookReport.Shown.
	MayBeDamaged bool
}

// MultiLogin is a tool to which the person can add a folder by hand.
type MultiLogin interface {
	// Login describes a folder that the person names by hand.
	Login(env Env, dir string) (Target, error)
}
