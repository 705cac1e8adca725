package linker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// lockTimeout outlasts any run of setup, so a lock that is still held then is held by the near end.
const lockTimeout = 2 * time.Second

// farServer runs at the far end, and answers the requests of the near end's farClient.
type farServer struct {
	host    host.Host
	folder  host.Folder
	refusal error // the answer to every request, if set
	plan    *core.Plan
	name    string // of the link that the plan removes
}

// ServeFarEnd plans and applies this machine's part of a link at the request of the near end,
// until the input ends.
func ServeFarEnd(ctx context.Context, h host.Host, in io.Reader, out io.Writer) error {
	if filepath.Base(h.Executable) == host.ProbeName {
		h = host.WithFolder(h, host.FolderOfProbe(h.Executable))
	}
	server := &farServer{host: h, folder: host.FolderOf(h), refusal: refuseInSession(h)}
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
		answer, err := server.answer(ctx, request)
		if err != nil {
			answer = farAnswer{Error: problem.From(err), Changed: errors.Is(err, txn.ErrChanged)}
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
}

func (s *farServer) answer(ctx context.Context, request farRequest) (farAnswer, error) {
	switch {
	case s.refusal != nil:
		return farAnswer{}, s.refusal
	case request.Verb == verbLock:
		return farAnswer{Locked: s.isLocked(ctx)}, nil
	case request.Verb == verbLink && request.Fresh != nil:
		return s.planLink(ctx, request)
	case request.Verb == verbUnlink, request.Verb == verbUninstall:
		return s.planUnlink(request)
	case request.Verb == verbCheck && s.plan != nil && s.plan.Operation != unlinking:
		return farAnswer{}, s.plan.Check()
	case request.Verb == verbApply && s.plan != nil:
		return s.apply(ctx)
	}
	return farAnswer{}, fmt.Errorf("the request %q is unknown, or out of turn", request.Verb)
}

func (s *farServer) isLocked(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err := txn.Lock(ctx, s.host.Home())
	if err == nil {
		unlock()
	}
	return errors.Is(err, context.DeadlineExceeded)
}

func (s *farServer) planUnlink(request farRequest) (answer farAnswer, err error) {
	end, _ := link.Find(s.folder, request.ID, link.Far)
	s.name = end.Name
	s.plan = planRemoval(s.folder, s.name)
	if request.Verb == verbUninstall {
		s.plan, err = core.Job{Operation: record.Uninstall, Unlinked: s.name, KeepMessages: request.KeepMessages}.Plan(s.host)
		if err != nil {
			return farAnswer{}, err
		}
	}
	return farAnswer{Plan: sendPlan(s.plan), Name: s.name, KeepsMessages: request.KeepMessages}, nil
}

func (s *farServer) apply(ctx context.Context) (farAnswer, error) {
	if s.plan.Operation != unlinking {
		result, err := applyEnd(ctx, s.plan)
		if err != nil {
			return farAnswer{}, err
		}
		return farAnswer{Plan: sendPlan(result)}, nil
	}
	if s.name != "" {
		if _, err := removeEnd(ctx, s.host, s.name); err != nil {
			return farAnswer{}, err
		}
	}
	s.plan.Applied = true
	return farAnswer{Plan: sendPlan(s.plan)}, nil
}
