package linker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// lockTimeout outlasts any run of setup, so that only the machine that asks can be holding the lock.
const lockTimeout = 2 * time.Second

// farEnd is this machine, as another's `relay link` drives it.
type farEnd struct {
	host    host.Host
	folder  host.Folder
	refusal error // the answer to every request, if set
	plan    *core.Plan
	name    string // of the link that the plan removes
}

// ServeFarEnd plans and applies this machine's part of a link for the machine that is making it,
// until the input ends.
func ServeFarEnd(ctx context.Context, h host.Host, in io.Reader, out io.Writer) error {
	if filepath.Base(h.Executable) == host.ProbeName {
		h = host.WithFolder(h, host.FolderOfProbe(h.Executable))
	}
	far := &farEnd{host: h, folder: host.FolderOf(h), refusal: refuseInSession(h)}
	requests, answers := json.NewDecoder(in), json.NewEncoder(out)
	if err := answers.Encode(greeting{Setup: setupProtocol, Link: link.Protocol, Home: h.Home()}); err != nil {
		return err
	}
	for {
		var request farRequest
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		answer, err := far.answer(ctx, request)
		if err != nil {
			answer = farAnswer{Error: problem.From(err), Changed: errors.Is(err, txn.ErrChanged)}
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
}

func (f *farEnd) answer(ctx context.Context, request farRequest) (farAnswer, error) {
	switch {
	case f.refusal != nil:
		return farAnswer{}, f.refusal
	case request.Verb == verbLock:
		return farAnswer{Locked: f.isLocked(ctx)}, nil
	case request.Verb == verbLink && request.Fresh != nil:
		return f.planLink(request)
	case request.Verb == verbUnlink, request.Verb == verbUninstall:
		return f.planUnlink(request)
	case request.Verb == verbCheck && f.plan != nil && f.plan.Operation != unlinking:
		return farAnswer{}, f.plan.Check()
	case request.Verb == verbApply && f.plan != nil:
		return f.apply(ctx)
	}
	return farAnswer{}, fmt.Errorf("the request %q is unknown, or out of turn", request.Verb)
}

func (f *farEnd) isLocked(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err := txn.Lock(ctx, f.host.Home())
	if err == nil {
		unlock()
	}
	return errors.Is(err, context.DeadlineExceeded)
}

func (f *farEnd) planLink(request farRequest) (answer farAnswer, err error) {
	end, kept := link.Find(f.folder, request.ID, link.Far)
	if !kept {
		end = *request.Fresh
		end.Name = f.freeName(end.Name)
	}
	end.Accept = cmp.Or(request.Accept, end.Accept)
	if err := end.Check(); err != nil {
		return farAnswer{}, err
	}
	f.plan, err = planEnd(f.host, tool.Request{Tools: request.Tools}, end)
	if err != nil {
		return farAnswer{}, err
	}
	return farAnswer{Plan: sendPlan(f.plan), Kept: kept, Name: end.Name, Accept: end.Accept, Probe: f.plan.Probe()}, nil
}

// freeName keeps a new link from replacing that of another machine with the same name.
func (f *farEnd) freeName(wanted string) string {
	taken := link.Names(f.folder)
	name := wanted
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%.58s-%d", wanted, n)
	}
	return name
}

func (f *farEnd) planUnlink(request farRequest) (answer farAnswer, err error) {
	end, _ := link.Find(f.folder, request.ID, link.Far)
	f.name = end.Name
	f.plan = planRemoval(f.folder, f.name)
	if request.Verb == verbUninstall {
		f.plan, err = core.Job{Operation: record.Uninstall, Unlinked: f.name}.Plan(f.host)
		if err != nil {
			return farAnswer{}, err
		}
	}
	return farAnswer{Plan: sendPlan(f.plan), Name: f.name}, nil
}

func (f *farEnd) apply(ctx context.Context) (farAnswer, error) {
	if f.plan.Operation != unlinking {
		result, err := applyEnd(ctx, f.plan)
		if err != nil {
			return farAnswer{}, err
		}
		return farAnswer{Plan: sendPlan(result)}, nil
	}
	if f.name != "" {
		if _, err := removeEnd(ctx, f.host, f.name); err != nil {
			return farAnswer{}, err
		}
	}
	f.plan.Applied = true
	return farAnswer{Plan: sendPlan(f.plan)}, nil
}
