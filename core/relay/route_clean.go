package relay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// planClean may have to read the whole store.
func (s *server) planClean(c call) (any, error) {
	var ids []uint64
	for field := range strings.FieldsSeq(c.query.Get("ids")) {
		id, err := strconv.ParseUint(field, 10, 63)
		if err != nil {
			return nil, problem.BadRequest("ids must be numbers with spaces between")
		}
		ids = append(ids, id)
	}
	return s.withHeartbeats(func() (_ any, err error) {
		var plan api.CleanPlan
		if len(ids) > 0 {
			plan, err = s.History.PlanCleanOf(c.view, c.caller, ids)
		} else {
			plan, err = s.History.PlanCleanBefore(c.time("until"))
		}
		plan.SetAside = store.SetAside(s.Folder)
		return plan, err
	}), nil
}

// clean takes a plan's Picked as its body. It goes on to the end if the client leaves.
func (s *server) clean(c call) (any, error) {
	last, err := s.Store.LastID()
	if err != nil {
		return nil, err
	}
	picked, err := io.ReadAll(io.LimitReader(c.Body, int64(last/8)+1))
	if err != nil {
		return nil, problem.BadRequest("the list of messages was cut short: %v", err)
	}
	return s.withHeartbeats(func() (any, error) {
		if !c.query.Has("finished") {
			if err := s.Mail.CancelQuestionsOfSessions(c.view, c.caller, picked); err != nil {
				return nil, err
			}
		}
		cleaned, deleteErr := s.Store.Delete(picked, c.query.Has("finished"))
		if err := s.scrub(); err != nil && deleteErr == nil {
			return nil, &problem.Error{
				Code: "not_erased", Cause: fmt.Errorf("the messages are deleted, but their bytes are still on disk: %w", err),
				Hint: "The relay tries again each hour. To try now, mend the cause and run `relay clean --before 1970-01-01 --yes`, which deletes nothing more.",
			}
		}
		return cleaned, deleteErr
	}), nil
}

// scrub removes the bytes of deleted messages from each place where the relay may have put them.
func (s *server) scrub() error {
	return s.Store.Scrub(func(linked bool) error {
		// A notify command that fails may quote a message, and what it printed is kept in these two places.
		err := s.Pager.change(func(state *store.PagerState) {
			if state.Failure != "" {
				state.Failure = fmt.Sprintf("The notify command failed. Events missed: %d.", state.Missed)
			}
		})
		if logErr := os.Truncate(daemon.Log(s.Folder), 0); !disk.IsAbsent(logErr) {
			err = errors.Join(err, logErr)
		}
		if linked {
			err = errors.Join(err, s.Exchange.EraseQueues())
		}
		return err
	})
}
