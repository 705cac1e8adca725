package console

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/messaging"
)

const (
	maxComposerRows = 5

	// unusedRow marks the text area's empty rows, which are cut so that it grows with its text.
	unusedRow = '\U0010FFFD'
)

// composer is the line to write in.
type composer struct{ textarea.Model }

func newComposer(s styles) composer {
	area := textarea.New()
	area.Prompt = ""
	area.ShowLineNumbers = false
	area.EndOfBufferCharacter = unusedRow
	area.MaxHeight = 0
	area.MaxWidth = 0
	area.FocusedStyle = textarea.Style{Placeholder: s.faint}
	area.KeyMap.InsertNewline = keys.newline
	area.KeyMap.Paste.SetEnabled(false) // it would start a clipboard program; the terminal's paste works
	area.Cursor.Style = s.cursor
	area.Cursor.SetMode(cursor.CursorStatic) // blinking would redraw an idle screen
	area.SetHeight(maxComposerRows)
	area.Focus()
	return composer{area}
}

func (c *composer) empty() bool { return c.Value() == "" }

func (c *composer) press(msg tea.KeyMsg) {
	c.Model, _ = c.Update(msg) // its commands only blink and paste
	// The text area scrolls to the cursor only within what it last drew.
	c.View()
	c.Model, _ = c.Update(nil)
}

func (c *composer) rows() []string {
	rows := strings.Split(c.View(), "\n")
	if c.empty() {
		return rows[:1]
	}
	unused := func(row string) bool { return strings.ContainsRune(row, unusedRow) }
	return append(rows[:1], slices.DeleteFunc(rows[1:], unused)...)
}

// candidates returns the addresses that the text may be the start of, and the list before that start.
func (c *composer) candidates(addresses []string) (matches []string, before string) {
	text := c.Value()
	if !isAddress(text) || strings.ContainsFunc(text, unicode.IsSpace) {
		return nil, ""
	}
	start := strings.LastIndex(text, ",") + 1
	typed := strings.ToLower(text[start:])
	if !isAddress(typed) {
		typed = "@" + typed
	}
	for _, address := range addresses {
		if strings.HasPrefix(address, typed) {
			matches = append(matches, address)
		}
	}
	return matches, text[:start]
}

// complete extends a half-typed address as far as is certain, and reports whether there was one.
func (c *composer) complete(addresses []string) bool {
	matches, before := c.candidates(addresses)
	if len(matches) == 0 {
		return false
	}
	shared := matches[0] + " "
	for _, match := range matches[1:] {
		for !strings.HasPrefix(match+" ", shared) {
			shared = shared[:len(shared)-1]
		}
	}
	c.SetValue(before + shared)
	return true
}

func isAddress(text string) bool { return strings.HasPrefix(text, "@") || isChannel(text) }

// drafts turns what was typed into messages. In all traffic, its first word says where they go.
func (m *model) drafts(text string) ([]messaging.Draft, error) {
	address := m.sidebar.selected
	if address == everything {
		if !isAddress(text) {
			return nil, errors.New("say who this is for: start with @name, or choose a conversation with Tab")
		}
		address = strings.Fields(text)[0]
		text = strings.TrimLeft(text[len(address):], " \n")
	}
	if isChannel(address) {
		return []messaging.Draft{{Channel: address, Text: text}}, nil
	}
	names, err := messaging.Recipients(address, m.sidebar.agents)
	var drafts []messaging.Draft
	for _, name := range names {
		drafts = append(drafts, messaging.Draft{To: name, Text: text})
	}
	return drafts, err
}

func (m *model) send() tea.Cmd {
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
	return m.feed.send(typed, drafts)
}

// takeReceipt gives the text back if it went nowhere.
func (m *model) takeReceipt(result sent) {
	var sentences []string
	for _, err := range result.errs {
		sentences = append(sentences, "Not sent: "+m.explain(err))
	}
	for _, receipt := range result.receipts {
		sentences = append(sentences, receipt.Notices...)
	}
	m.notice = notice{text: strings.Join(sentences, " "), failed: len(result.errs) > 0}
	if len(result.receipts) == 0 {
		m.composer.SetValue(strings.TrimSuffix(result.text+"\n"+m.composer.Value(), "\n"))
	}
}
