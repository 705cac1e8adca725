package linker

import (
	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

// The two copies of relay that make a link speak lines of JSON. The far one greets, and then
// answers each request. It keeps the plan that it showed, and applies that very value.

// FarCommand is the hidden command that runs ServeFarEnd.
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
	Files []core.MaskedChange `json:"files"`
}

func sendPlan(p *core.Plan) sentPlan {
	sent := sentPlan{Plan: *p}
	sent.Changes = nil
	for _, change := range p.Changes {
		sent.Files = append(sent.Files, change.Masked())
	}
	return sent
}

// plan returns a Plan that can be shown like any other, but not applied.
func (s sentPlan) plan() *core.Plan {
	p := s.Plan
	p.Changes = []core.Change{}
	for _, file := range s.Files {
		p.Changes = append(p.Changes, file.Change())
	}
	return &p
}
