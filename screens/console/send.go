package console

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
)

// draft turns what was typed into a message. In all traffic, its first word says where it goes.
func (m *Model) draft(text string) (client.Draft, error) {
	address := m.sidebar.selected
	if address == allTraffic {
		if !isAddress(text) && strings.Fields(text)[0] != api.Here {
			return client.Draft{}, errors.New("say who this is for: start with @name, or choose a conversation with Tab")
		}
		address = strings.Fields(text)[0]
		_, text, _ = strings.Cut(text, address)
		text = strings.TrimLeft(text, " \n")
	}
	if address == api.NoticeSender {
		return client.Draft{}, errors.New("nobody answers a notice: choose a session with Tab")
	}
	if isChannel(address) {
		return client.Draft{Channel: address, Text: text}, nil
	}
	names, err := client.RecipientsFrom(m.host.WorkDir, address, m.sidebar.agents)
	return client.Draft{To: strings.Join(names, ","), Text: text, Broadcast: api.IsGroup(address), ReplyTo: m.unansweredQuestion()}, err
}

// unansweredQuestion returns the latest question from the selected conversation that you have not answered, or 0.
func (m *Model) unansweredQuestion() uint64 {
	for _, b := range slices.Backward(m.transcript.blocks) {
		state := b.ByRecipient[m.sidebar.you]
		if b.Ask && b.From == m.sidebar.selected && b.Channel == "" && (state == api.Unread || state == api.Read) {
			return b.ID
		}
	}
	return 0
}

func (m *Model) send() tea.Cmd {
	typed := m.composer.Value()
	if strings.TrimSpace(typed) == "" {
		return nil
	}
	draft, err := m.draft(typed)
	if err != nil {
		m.fail(err)
		return nil
	}
	m.composer.Reset()
	m.transcript.GotoBottom()
	return m.feed.send(m.sidebar.selected, typed, draft)
}

// handleSent shows the receipt's notices and any errors. If no recipient got the message, its text
// goes back into the composer.
func (m *Model) handleSent(result sentMsg) {
	var sentences []string
	if result.err != nil {
		sentences = append(sentences, "Not sent: "+m.explain(result.err))
	}
	for _, skipped := range result.receipt.Skipped {
		sentences = append(sentences, "Not sent: "+m.explain(skipped.Error))
	}
	m.feedback = feedback{text: strings.Join(slices.Concat(sentences, result.receipt.Notices), " "), failed: len(sentences) > 0}
	if result.err != nil || len(result.receipt.Skipped) > 0 && len(result.receipt.To) == 0 {
		m.composer.restore(result.with, result.text)
	}
}
