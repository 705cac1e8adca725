package console

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/screens"
)

// cancelLatest cancels your latest message in the open conversation, as an undo would. It does not go
// on to an earlier one because the latest has been read: that would withdraw a message that you did not mean.
func (m *Model) cancelLatest() tea.Cmd {
	for _, b := range slices.Backward(m.transcript.blocks) {
		if b.From != m.sidebar.you || b.State == api.Cancelled {
			continue
		}
		return m.feed.inOrder(func() tea.Msg {
			result, err := m.feed.relay.Cancel(m.feed.ctx, b.ID)
			if err != nil {
				return err
			}
			return feedback{text: core.AsTyped(m.host, screens.CancelText(result)), failed: !result.InTime()}
		})
	}
	m.feedback = feedback{text: "You have no message here to cancel."}
	return nil
}
