package relay

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// pollRequest is what a plugin sends with every poll, so a restarted relay needs no more.
type pollRequest struct {
	Sessions []api.SessionReport `json:"sessions"`
	Handed   []string            `json:"handed"` // refs that it has handed over since its last poll
}

type pollAnswer struct {
	Pointers []mail.PluginPointer `json:"pointers"`
}

// poll takes a plugin's state, and answers once there are pointers for it to hand over.
func (s *server) poll(c call) (any, error) {
	info, process, err := s.pluginOf(c)
	if err != nil {
		return nil, err
	}
	var request pollRequest
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	sessions, err := s.takeReports(c, info, process, request.Sessions...)
	if err != nil {
		return nil, err
	}
	if err := s.Deliverer.ConfirmHandOver(sessions, request.Handed); err != nil {
		return nil, err
	}
	return stream(func(w http.ResponseWriter) {
		// The headers tell the plugin that its state is taken, so that it may send a newer one.
		_ = writeHeartbeat(w) // the plugin has gone
		pointers, err := s.Deliverer.AwaitPointers(c.Context(), c.view, sessions)
		_, answer := s.toAnswer(pollAnswer{pointers}, err)
		encode(w, answer)
	}), nil
}

// introduce answers the hook of a starting session that the tool's finder knows. Its route scans
// anew, since the session may have switched to another conversation.
func (s *server) introduce(c call) (any, error) {
	session, err := s.hookSession(c)
	if err != nil {
		return nil, err
	}
	text, err := s.Deliverer.Introduce(c.view, session)
	return api.Text{Text: text}, err
}

// collectFYIs gives a hook or a plugin the pointer to add to a prompt. It is called at every prompt and
// mostly has nothing to give, so it scans for the caller only if some message is queued. The scan is a
// new one, or the hook of a session's new helper would be taken for that session's own.
func (s *server) collectFYIs(c call) (any, error) {
	if waiting, err := s.Store.WithQueued(); err != nil || len(waiting) == 0 {
		return api.Text{}, err
	}
	return s.serve(route{needs: needsNewScan, handle: (*server).collectQueuedFYIs, parameters: "session"}, c.Request)
}

// collectQueuedFYIs serves a hook, or a plugin, which names the session.
func (s *server) collectQueuedFYIs(c call) (any, error) {
	sessionOf := s.hookSession
	if c.query.Has("session") {
		sessionOf = s.pluginSession
	}
	session, err := sessionOf(c)
	if err != nil {
		return nil, err
	}
	text, err := s.Deliverer.CollectFYIs(c.view, session)
	return api.Text{Text: text}, err
}

// hookSession returns the session whose hook is calling, which the tool's finder must know.
func (s *server) hookSession(c call) (roster.Agent, error) {
	info, err := s.toolWithHooks(c)
	if err != nil {
		return roster.Agent{}, err
	}
	session, ok := c.claim.session(c.view)
	if !ok || session.Kind != info.ID {
		return roster.Agent{}, problem.Refuse(http.StatusForbidden, "not_a_session", "", "only an interactive session of a connected login joins")
	}
	return session, nil
}

// instruct gives a plugin the introduction for one session, which the plugin adds to every request
// of that session's model.
func (s *server) instruct(c call) (any, error) {
	session, err := s.pluginSession(c)
	if err != nil {
		return nil, err
	}
	return api.Text{Text: s.Deliverer.Instruct(c.view, session)}, nil
}

// shownReplies gives a plugin the replies of one session, to show in its window. It first acts on
// the turn that the plugin has just reported, whose closing text may become one.
func (s *server) shownReplies(c call) (any, error) {
	session, err := s.pluginSession(c)
	if err != nil {
		return nil, err
	}
	since, err := time.Parse(time.RFC3339, c.query.Get("since"))
	if err != nil {
		return nil, problem.BadRequest("since is not a time")
	}
	if _, err := s.Collector.Round(); err != nil {
		return nil, err
	}
	replies, err := s.Mail.RepliesSince(c.view, session, since)
	return map[string]any{"replies": replies}, err
}

// pluginSession returns the session that a plugin names, which must be one of its own.
func (s *server) pluginSession(c call) (roster.Agent, error) {
	info, process, err := s.pluginOf(c)
	if err != nil {
		return roster.Agent{}, err
	}
	sessions, _ := c.view.SessionsIn(process)
	for _, session := range sessions {
		if session.Kind == info.ID && session.Session == c.query.Get("session") {
			return *session, nil
		}
	}
	return roster.Agent{}, problem.Refuse(http.StatusForbidden, "not_a_session", "", "the plugin has reported no such session")
}

// pluginOf returns the tool whose plugin is calling, and the process that runs the plugin's sessions.
func (s *server) pluginOf(c call) (tool.Info, proc.Process, error) {
	polling := s.Tools.ByID(c.PathValue("tool"))
	if polling == nil || !polling.Info().Polls {
		return tool.Info{}, proc.Process{}, noRoute(c.Request)
	}
	process, _ := proc.Find(c.claim.PID)
	if polling.Info().PollsFromChild {
		process = proc.Starter(c.claim.PID)
	}
	return polling.Info(), process, nil
}

// hook serves a tool that has only hooks. It takes a hook's report on its session, introduces a
// conversation that is new, and gives the hook the queued pointers if it can pass them on.
func (s *server) hook(c call) (any, error) {
	info, err := s.toolWithHooks(c)
	if err != nil {
		return nil, err
	}
	var report api.HookReport
	if err := c.decode(&report); err != nil {
		return nil, err
	}
	process := proc.Starter(c.claim.PID)
	known, _ := c.view.SessionsIn(process)
	isNew := !slices.ContainsFunc(known, func(agent *roster.Agent) bool { return agent.Session == report.ID })
	if report.SameRights && len(known) > 0 {
		report.Rights = known[0].Rights
	}
	sessions, err := s.takeReports(c, info, process, report.SessionReport)
	if err != nil || !sessions[0].Live {
		return api.Text{}, err
	}
	for _, ref := range report.Shown {
		// A message that cannot be marked stays unread and comes again, so the hook goes on.
		if err := s.Mail.ConfirmRead(c.view, sessions[0], ref); err != nil {
			s.Log.Error("confirming a read", "error", err)
		}
	}
	if len(report.Finished) > 0 { // now, so that this hook can pass on a reminder
		if _, err := s.Collector.Round(); err != nil {
			s.Log.Error("collecting answers", "error", err)
		}
	}
	var introduction, pointers string
	if isNew {
		if introduction, err = s.Deliverer.Introduce(c.view, sessions[0]); err != nil {
			return nil, err
		}
	}
	if report.Collect {
		pointers, err = s.Deliverer.Collect(c.view, sessions[0])
	}
	return api.Text{Text: strings.TrimSpace(introduction + "\n\n" + pointers)}, err
}

func (s *server) toolWithHooks(c call) (tool.Info, error) {
	t := s.Tools.ByID(c.PathValue("tool"))
	if _, hasHooks := t.(tool.HookRunner); !hasHooks {
		return tool.Info{}, noRoute(c.Request)
	}
	return t.Info(), nil
}

// takeReports returns the agent for each report, which are all on sessions of one process.
func (s *server) takeReports(c call, info tool.Info, process proc.Process, reports ...api.SessionReport) ([]roster.Agent, error) {
	if !c.view.IsConnected(info.ID) || !process.Alive() {
		return nil, problem.Refuse(http.StatusForbidden, "not_connected", "Run `relay init --tools "+info.ID+"`.", "%s is not connected", info.Title)
	}
	_, hasJoined := c.view.SessionsIn(process)
	for _, report := range reports {
		lacksToken := info.SessionVariable != "" && report.Token == ""
		if report.ID == "" || lacksToken || !report.Status.IsReportable() {
			return nil, problem.BadRequest("each session needs an id, a token and a known status")
		}
		if report.Headless && !hasJoined && c.view.IsStartedBySession(process) {
			return nil, problem.Refuse(http.StatusForbidden, "not_a_session", "", "a session's helper is no session")
		}
	}
	var window proc.Process
	if info.PollsFromChild {
		window = process // so the name stays when another conversation's plugin reports
	}
	var sessions []roster.Agent
	for _, r := range reports {
		session, err := s.Roster.Report(info.ID, tool.Session{
			ID: r.ID, Process: process, Window: window, Token: r.Token, Folder: r.Directory, Status: r.Status, Name: r.Name, Pane: r.Pane,
			LastTurn: tool.Turn{Failure: r.Failure, Interrupted: r.Interrupted}, Compacted: r.Compacted, Finished: r.Finished, Rights: r.Rights.Known(),
		})
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, session)
	}
	return sessions, nil
}
