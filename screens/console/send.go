package console

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
)

// drafts turns what was typed into messages. In all traffic, its first word says where they go.
func (m *Model) drafts(text string) ([]client.Draft, error) {
	address := m.sidebar.selected
	if address == allTraffic {
		if !isAddress(text) && strings.Fields(text)[0] != api.Here {
			return nil, errors.New("say who this is for: start with @name, or choose a conversation with Tab")
		}
		address = strings.Fields(text)[0]
		_, text, _ = strings.Cut(text, address)
		text = strings.TrimLeft(text, " \n")
	}
	if address == api.NoticeSender {
		return nil, errors.New("nobody answers a notice: choose a session with Tab")
	}
	if isChannel(address) {
		return []client.Draft{{Channel: address, Text: text}}, nil
	}
	names, err := client.RecipientsFrom(m.host.WorkDir, address, m.sidebar.agents)
	var drafts []client.Draft
	for _, name := range names {
		drafts = append(drafts, client.Draft{To: name, Text: text, Broadcast: api.IsGroup(address), ReplyTo: m.unansweredQuestion()})
	}
	return drafts, err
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
	drafts, err := m.drafts(typed)
	if err != nil {
		m.fail(err)
		return nil
	}
	m.composer.Reset()
	m.transcript.GotoBottom()
	return m.feed.send(m.sidebar.selected, typed, drafts)
}

// handleSent shows the receipts' notices and any errors. If no recipient got the message, its text
// goes back into the composer.
func (m *Model) handleSent(result sentMsg) {
	var sentences []string
	for _, err := range result.errs {
		sentences = append(sentences, "Not sent: "+m.explain(err))
	}
	for _, receipt := range result.receipts {
		sentences = append(sentences, receipt.Notices...)
	}
	m.feedback = feedback{text: strings.Join(sentences, " "), failed: len(result.errs) > 0}
	if len(result.receipts) == 0 {
		m.composer.restore(result.with, result.text)
	}
}
