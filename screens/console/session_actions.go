package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/lazy"
)

const tmuxTimeout = 5 * time.Second

// togglePause acts on the selected session, or in all traffic on every one. It resumes only if
// none of them is left to pause.
func (m *Model) togglePause() tea.Cmd {
	name := cmp.Or(m.sidebar.selected, api.Everyone)
	sessions := slices.DeleteFunc(slices.Clone(m.sidebar.agents), func(agent api.Agent) bool {
		isChosen := name == agent.Name || name == api.Everyone && agent.Status != api.StatusEnded
		return !isChosen || agent.Kind == api.Person || !isYours(agent)
	})
	if len(sessions) == 0 {
		m.fail(errors.New("only a running session of this machine, or of one that accepts all, can be paused"))
		return nil
	}
	act, report := m.feed.relay.Resume, "Resumed @%s."
	if slices.ContainsFunc(sessions, func(agent api.Agent) bool { return !agent.Paused }) {
		act, report = m.feed.relay.Pause, "Paused @%s. ctrl+s resumes."
	}
	return func() tea.Msg {
		names, err := act(m.feed.ctx, name)
		if err != nil {
			return err
		}
		if len(names) == 0 {
			return nil
		}
		return feedback{text: fmt.Sprintf(report, strings.Join(names, ", @"))}
	}
}

// paneID matches a tmux pane's id, such as %4. A tool may report it after the tmux session and window,
// as in work:@1.%4.
var paneID = lazy.Regexp(`%[0-9]+$`)

// goToPane switches tmux to the selected session's pane. If no session is selected, it goes to the
// session that has waited longest at a prompt.
func (m *Model) goToPane() tea.Cmd {
	session, _ := m.sidebar.agent(m.sidebar.selected)
	if waiting := m.sidebar.waiting(); !m.sidebar.isSession(m.sidebar.selected) && len(waiting) > 0 {
		session = waiting[0]
	}
	pane := paneID().FindString(session.Pane)
	switch {
	case session.Name == "" || session.Kind == api.Person:
		m.feedback = feedback{text: "No session needs you. Choose one with Tab to go to its pane."}
	case pane == "":
		m.feedback = feedback{text: "@" + session.Name + " is in no tmux pane that relay knows of."}
	case m.host.Getenv("TMUX") == "":
		m.feedback = feedback{text: "This console is outside tmux. `tmux attach -t " + pane + "` goes to @" + session.Name + "."}
	default:
		return func() tea.Msg { return m.switchTo(pane) }
	}
	return nil
}

func (m *Model) switchTo(pane string) tea.Msg {
	ctx, cancel := context.WithTimeout(m.feed.ctx, tmuxTimeout)
	defer cancel()
	tmux := exec.CommandContext(ctx, cmp.Or(m.host.LookPath("tmux"), "tmux"), "switch-client", "-t", pane)
	tmux.Env = m.host.Env
	if said, err := tmux.CombinedOutput(); err != nil {
		return fmt.Errorf("tmux did not go to pane %s: %s", pane, cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	return nil
}
