package linker

import (
	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

// The two copies of relay that make a link speak lines of JSON. The far one greets, and then
// answers each request. It keeps the plan that it showed, and applies that very value.

// FarCommand is the hidden command that runs ServeLink.
const FarCommand = "link-setup"

// setupProtocol numbers the requests and answers below.
const setupProtocol = 1

// greeting keeps its fields in every release, so that any two can tell which is the older.
type greeting struct {
	Setup int    `json:"setupProtocol"`
	Link  int    `json:"linkProtocol"`
	Home  string `json:"home"`
}

type verb string

const (
	verbLock      verb = "lock" // try the home folder's lock, and let go of it
	verbLink      verb = "link" // this and the next two make a plan
	verbUnlink    verb = "unlink"
	verbUninstall verb = "uninstall"
	verbCheck     verb = "check" // does the plan still hold?
	verbApply     verb = "apply"
)

type farRequest struct {
	Verb   verb         `json:"verb"`
	ID     string       `json:"id,omitempty"`    // of the link that the machines may have already
	Fresh  *link.Config `json:"fresh,omitempty"` // the end to save if they do not
	Accept api.Accept   `json:"accept,omitempty"`
	Tools  []string     `json:"tools,omitempty"`
}

type farAnswer struct {
	Error   *problem.Error `json:"error,omitempty"`
	Changed bool           `json:"changed,omitempty"` // the error is an ErrChanged
	Locked  bool           `json:"locked,omitempty"`

	Plan   sentPlan   `json:"plan"`
	Kept   bool       `json:"kept,omitempty"` // the link with the request's ID is there
	Name   string     `json:"name,omitempty"`
	Accept api.Accept `json:"accept,omitempty"`
	Probe  string     `json:"probe,omitempty"`
}

// sentPlan is a Plan with its files as they are shown. The values that a preview masks never leave their machine.
type sentPlan struct {
	core.Plan
	Files []sentChange `json:"files"`
}

type sentChange struct {
	Change   plainChange `json:"change"`
	Before   string      `json:"before"`
	After    string      `json:"after"`
	Personal bool        `json:"personal"`
}

// plainChange is a Change without its diff.
type plainChange core.Change

func sendPlan(p *core.Plan) sentPlan {
	sent := sentPlan{Plan: *p}
	sent.Changes = nil
	for _, change := range p.Changes {
		file := sentChange{Change: plainChange(change), Personal: change.Personal()}
		if change.format != nil {
			file.Before, file.After, _ = change.format.Show(change.before.Data, change.after.Data) // a change that cannot be shown is never planned
		}
		sent.Files = append(sent.Files, file)
	}
	return sent
}

// plan returns a Plan that can be shown like any other, but not applied.
func (s sentPlan) plan() *core.Plan {
	p := s.Plan
	p.Changes = []core.Change{}
	for _, file := range s.Files {
		change := core.Change(file.Change)
		change.before.Data, change.after.Data = []byte(file.Before), []byte(file.After)
		change.format = maskedAlready{edit.Text, file.Personal}
		p.Changes = append(p.Changes, change)
	}
	return &p
}

type maskedAlready struct {
	edit.Format
	personal bool
}

func (m maskedAlready) Personal() bool { return m.personal }
