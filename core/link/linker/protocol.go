package linker

import (
	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

// FarCommand is the hidden command that runs ServeFarEnd.
const FarCommand = "link-setup"

// setupProtocol is the version of what a farClient and a farServer say to each other, which is one
// line of JSON at a time. The server prints a greeting, and then one farAnswer for each farRequest.
// The client sends verbLock, a verb that makes a plan, verbCheck if it is linking, and verbApply.
// The server keeps the plan that it showed, and applies that very value.
const setupProtocol = 1

// greeting keeps its fields in every release, so that any two releases can tell which is older.
type greeting struct {
	Setup int    `json:"setupProtocol"`
	Link  int    `json:"linkProtocol"`
	Home  string `json:"home"`
}

type verb string

const (
	verbLock      verb = "lock"      // take and release the home folder's lock; see checkNotSelf
	verbLink      verb = "link"      // plan the far end of a link
	verbUnlink    verb = "unlink"    // plan its removal
	verbUninstall verb = "uninstall" // plan an uninstall, which also removes it
	verbCheck     verb = "check"     // fail if a file has changed since the plan
	verbApply     verb = "apply"     // apply the latest plan
)

type farRequest struct {
	Verb  verb         `json:"verb"`
	ID    string       `json:"id,omitempty"`    // of the link that the machines may have already
	Fresh *link.Config `json:"fresh,omitempty"` // the config to save if the far end has no link with that ID
	Tools []string     `json:"tools,omitempty"`

	KeepMessages bool `json:"keepMessages,omitempty"` // in an uninstall

	// CopiedID is given in place of ID if the near end's config was made in another home. The far end
	// of that link stays, and lends the new one its terms.
	CopiedID string `json:"copiedId,omitempty"`
	// FormerHome is given with CopiedID if only the machine's id may have changed. It is the link.HomeOf that the
	// near end had before, had it the same host name. If the far end knows it by that, it is no copy.
	FormerHome string `json:"formerHome,omitempty"`
	// Others maps the id of each of the near end's other links to its name.
	Others map[string]string `json:"others,omitempty"`

	Accept api.Accept `json:"accept,omitempty"` // the level that the person asked for
	AtMost api.Accept `json:"atMost,omitempty"` // the widest level that a repair may leave otherwise
}

type farAnswer struct {
	Error   *problem.Error `json:"error,omitempty"`
	Changed bool           `json:"changed,omitempty"` // the error is txn.ErrChanged
	Locked  bool           `json:"locked,omitempty"`  // answers verbLock: another process holds the lock

	Plan   sentPlan   `json:"plan"`
	Kept   bool       `json:"kept,omitempty"` // the far end has the link with the request's ID, and keeps its keys
	Name   string     `json:"name,omitempty"` // what the far end calls the near end
	Accept api.Accept `json:"accept,omitempty"`
	Probe  string     `json:"probe,omitempty"`
	Home   string     `json:"home,omitempty"` // its link.HomeOf

	KeepsMessages bool `json:"keepsMessages,omitempty"` // it has understood KeepMessages

	Former       api.Accept `json:"former,omitempty"`       // its level until now, if it has had a link to the near end
	ReplacesEnd  bool       `json:"replacesEnd,omitempty"`  // the new keys replace that link
	OriginalsEnd string     `json:"originalsEnd,omitempty"` // the name of that link if it stays, for the home that CopiedID was made in
	LinkedBackAs string     `json:"linkedBackAs,omitempty"` // it runs a link to the near end, which has this other name for it
}

// sentPlan is a core.Plan with its files as the preview shows them.
// The values that a preview masks never leave their machine.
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
