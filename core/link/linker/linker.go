// Package linker plans and applies `relay link` and `relay unlink`. Read linker.go first.
//
// The person runs the command at the near end, where a Linker opens, plans and applies the job
// (near_*.go). If it has a shell on the other machine, it starts a second relay there and drives it
// through a farClient. That program runs a farServer, which plans its own home and later applies the
// plan that it showed. protocol.go is what the two say to each other, and end.go is the work that
// each does on its own machine.
//
// As on the screens, "here" is the machine where the command runs, and "there" is the other one.
package linker

import (
	"context"
	"errors"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Job is what `relay link` or `relay unlink` asks for. For an existing link, a field
// that is left empty keeps its stored value.
type Job struct {
	Machine string // a link's name, or a destination for ssh
	Name    string // for the link, if that is not to be the destination's host

	Via        string   // a command in place of ssh
	Program    string   // a build of relay to copy there, in place of this one
	ToolsThere []string // the tools to set up there, as in tool.Request

	NATS      string // a server's URL
	Join      string // an invitation
	Creds, CA string // files for that server

	Accept, AcceptThere string
	Share               []string

	Unlink         bool
	UninstallThere bool
	KeepMessages   bool // those stored there, with UninstallThere
}

// Plan is what a Job will do on both machines, or has done.
type Plan struct {
	Operation record.Operation `json:"operation"` // "link" or "unlink"
	Applied   bool             `json:"applied"`
	Name      string           `json:"name"`
	NameThere string           `json:"nameThere,omitempty"` // what the other machine calls this one

	// The levels of --accept. AcceptThere is empty without a shell there.
	Accept      api.Accept `json:"accept,omitempty"`
	AcceptThere api.Accept `json:"acceptThere,omitempty"`

	Terms []string   `json:"terms"`           // what each side will be able to do to the other
	Notes []string   `json:"notes,omitempty"` // what else the person should know
	Here  *core.Plan `json:"here"`
	There *core.Plan `json:"there,omitempty"` // nil without a shell there

	// HostThere knows only the other machine's home and program, which is enough to show its plan.
	HostThere host.Host `json:"-"`

	Invitation string         `json:"invitation,omitempty"`
	State      api.LinkState  `json:"state,omitempty"` // once applied: up, invited or down
	Down       *problem.Error `json:"down,omitempty"`  // why it is down
}

const (
	linking   record.Operation = "link"
	unlinking record.Operation = "unlink"
)

// Unlinks reports whether the plan removes a link.
func (p *Plan) Unlinks() bool { return p.Operation == unlinking }

// OK reports whether all went well on both machines.
func (p *Plan) OK() bool {
	return p.Down == nil && p.Here.OK() && (p.There == nil || p.There.OK())
}

// Linker plans and applies one Job. It holds the connection to the other machine, so that
// ssh asks the person at most once.
type Linker struct {
	host   host.Host
	folder host.Folder
	job    Job
	name   string
	stored link.Config // the stored link of that name; zero if there is none
	hub    string      // the path of relay-hub, for a link that a command carries

	onlySetsTerms bool // the job changes this end's terms, and needs neither the other machine nor the server

	far         *farClient // nil without a shell there
	unreachable error      // why an unlink cannot reach the far end

	plan   *Plan
	config link.Config // this machine's end, as planned
}

// Open checks the job and reaches the other machine. It may let ssh ask the person at their
// terminal. It changes nothing, here or there, that Close does not undo.
func (j Job) Open(ctx context.Context, h host.Host) (*Linker, error) {
	if err := refuseInSession(h); err != nil {
		return nil, err
	}
	l := &Linker{host: h, folder: host.FolderOf(h), job: j}
	open := l.openLink
	if j.Unlink {
		open = l.openUnlink
	}
	if err := open(ctx); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// SetAccept chooses this machine's level for the next plan, as --accept does.
func (l *Linker) SetAccept(level api.Accept) { l.job.Accept = string(level) }

// SetAcceptThere chooses the other machine's level for the next plan, as --accept-there does.
func (l *Linker) SetAcceptThere(level api.Accept) { l.job.AcceptThere = string(level) }

// Plan looks at both machines as they are now. It writes nothing.
func (l *Linker) Plan(ctx context.Context) (plan *Plan, err error) {
	if l.job.Unlink {
		l.plan, err = l.planUnlink(ctx)
	} else {
		l.plan, err = l.planLink(ctx)
	}
	return l.plan, err
}

// Apply carries out the latest plan, and returns it as carried out. If the error wraps
// txn.ErrChanged, nothing has been written on either machine: plan again.
func (l *Linker) Apply(ctx context.Context) (*Plan, error) {
	if l.plan == nil {
		return nil, errors.New("there is no plan to apply")
	}
	result := *l.plan
	result.Applied = true
	result.Notes = slices.Clone(result.Notes)
	apply := l.applyLink
	if l.job.Unlink {
		apply = l.applyUnlink
	}
	if err := apply(ctx, &result); err != nil {
		return nil, err
	}
	return &result, nil
}

// Run plans and applies the job with no questions, and plans again if a file changes meanwhile.
func (l *Linker) Run(ctx context.Context) (result *Plan, err error) {
	for range core.MaxAttempts {
		result, err = l.Plan(ctx)
		if err == nil {
			result, err = l.Apply(ctx)
		}
		if !errors.Is(err, txn.ErrChanged) {
			break
		}
	}
	return result, err
}

// Close ends the program that runs on the other machine, and any ssh login that no link uses.
func (l *Linker) Close() {
	if l.far == nil {
		return
	}
	if l.far.conn != nil {
		l.far.conn.Finish()
	}
	if saved, _ := link.Load(l.folder, l.name); saved.Shell().Master != l.far.shell.Master {
		l.far.shell.Logout()
	}
}
