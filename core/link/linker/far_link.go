package linker

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/tools/tool"
)

// planLink plans this machine's end of a link. Whatever terms this machine had for the near end are
// kept or narrowed, unless the request names a level.
func (s *farServer) planLink(ctx context.Context, request farRequest) (answer farAnswer, err error) {
	for id, name := range request.Others {
		if _, found := s.ownNearEnd(id); found {
			return farAnswer{LinkedBackAs: name}, nil
		}
	}
	end, kept := link.Find(s.folder, request.ID, link.Far)
	kept = kept && end.Server == nil
	former := end
	if !kept {
		end = *request.Fresh
		former, answer.ReplacesEnd = s.endToReplace(ctx, request)
		if answer.ReplacesEnd {
			end.Name = former.Name
		} else {
			end.Name = s.freeName(end.Name)
			former, _ = link.Find(s.folder, request.CopiedID, link.Far)
			answer.OriginalsEnd = former.Name
		}
		end.Share = former.Share
	}
	end.PeerHome = request.Fresh.PeerHome
	end.Accept = cmp.Or(request.Accept, link.Stricter(request.AtMost, cmp.Or(former.Accept, end.Accept)))
	if err := end.Check(); err != nil {
		return farAnswer{}, err
	}
	s.plan, err = planEnd(s.host, tool.Request{Tools: request.Tools}, end)
	if err != nil {
		return farAnswer{}, err
	}
	answer.Plan, answer.Probe, answer.Home = sendPlan(s.plan), s.plan.Probe(), link.HomeOf(s.folder)
	answer.Kept, answer.Name, answer.Accept, answer.Former = kept, end.Name, end.Accept, former.Accept
	return answer, nil
}

// ownNearEnd finds a link whose command this machine runs.
func (s *farServer) ownNearEnd(id string) (link.Config, bool) {
	end, found := link.Find(s.folder, id, link.Near)
	return end, found && end.Via != nil && end.Fingerprint == link.FingerprintOf(s.folder)
}

// endToReplace finds the link to the near end that a new one would leave dead: the other end of the
// link that the near end is replacing, one that it has removed while this machine was away, or one that it
// made under an earlier machine id.
func (s *farServer) endToReplace(ctx context.Context, request farRequest) (link.Config, bool) {
	for _, end := range []link.End{link.Near, link.Far} {
		if config, found := link.Find(s.folder, request.ID, end); found {
			return config, true
		}
	}
	var found link.Config
	for _, name := range link.Names(s.folder) {
		config, err := link.Load(s.folder, name)
		isSameHome := config.PeerHome != "" && (config.PeerHome == request.Fresh.PeerHome || config.PeerHome == request.FormerHome)
		if err != nil || request.Others[config.ID] != "" || !isSameHome && !isNamesake(config, request) {
			continue
		}
		// A link that is up is a cloned machine's, or that of another machine with the same name.
		if (isSameHome || found.ID == "") && peekLink(ctx, s.folder, name).State != api.LinkUp {
			found = config
		}
	}
	return found, found.ID != ""
}

// isNamesake reports whether an end that the first release wrote, with no PeerHome, has the near machine's host
// name. That counts only if the near end has no config to say which link is its own.
func isNamesake(end link.Config, request farRequest) bool {
	return end.PeerHome == "" && end.End == link.Far && end.Server == nil && end.Name == request.Fresh.Name &&
		request.ID == "" && request.CopiedID == ""
}

// freeName keeps a new link from replacing that of another machine with the same name.
func (s *farServer) freeName(wanted string) string {
	taken := link.Names(s.folder)
	name := wanted
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%.58s-%d", wanted, n)
	}
	return name
}
