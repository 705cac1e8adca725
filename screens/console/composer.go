package console

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/screens"
)

const (
	maxComposerRows = 5

	// unusedRow marks the text area's empty rows, which are cut so that it grows with its text.
	unusedRow = '\U0010FFFD'
)

// composer is the input area in which the person writes a message or a search.
type composer struct {
	textarea.Model
	with   string            // the conversation that the text is for
	unsent map[string]string // the text of the others
}

func newComposer(s styles, with string) composer {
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
	return composer{area, with, map[string]string{}}
}

func (c *composer) empty() bool { return c.Value() == "" }

func (c *composer) press(msg tea.KeyMsg) {
	// The text area drops control characters, but not those that reorder or break a line.
	msg.Runes = slices.DeleteFunc(slices.Clone(msg.Runes), func(r rune) bool { return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) })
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

// moveTo switches the composer to another conversation. Each conversation keeps its own unsent text,
// so that no text goes to the wrong recipient. The exception is text in all traffic that has no
// address yet, which moves to the new conversation.
func (c *composer) moveTo(with string) {
	if with == c.with {
		return
	}
	if c.with != allTraffic || isAddress(c.Value()) || c.unsent[with] != "" {
		c.unsent[c.with] = c.Value()
		c.SetValue(c.unsent[with])
	}
	delete(c.unsent, with)
	c.with = with
}

// restore puts text that could not be sent ahead of whatever has been written since.
func (c *composer) restore(with, text string) {
	ahead := func(since string) string { return strings.TrimSuffix(text+"\n"+since, "\n") }
	if with == c.with {
		c.SetValue(ahead(c.Value()))
	} else {
		c.unsent[with] = ahead(c.unsent[with])
	}
}

// lastWord splits the text before its last word, or before the last name in a list.
func (c *composer) lastWord() (before, word string, isName bool) {
	text := c.Value()
	start := strings.LastIndexAny(text, " \n") + 1
	isName = isAddress(text[start:])
	start += strings.LastIndex(text[start:], ",") + 1
	return text[:start], text[start:], isName
}

// candidates returns the addresses that the last word may be the start of.
func (c *composer) candidates(addresses []string) (matches []string) {
	_, word, isName := c.lastWord()
	if !isAddress(word) {
		word = "@" + word
	}
	for _, address := range addresses {
		if isName && strings.HasPrefix(address, strings.ToLower(word)) {
			matches = append(matches, address)
		}
	}
	return matches
}

// complete extends a half-typed address as far as is certain, and reports whether there was one.
func (c *composer) complete(addresses []string) bool {
	before, _, isName := c.lastWord()
	matches := c.candidates(addresses)
	if len(matches) == 0 {
		return isName
	}
	for i := range matches {
		matches[i] += " "
	}
	c.SetValue(before + screens.SharedPrefix(matches))
	return true
}

func isAddress(text string) bool { return strings.HasPrefix(text, "@") || isChannel(text) }
