package console

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/messaging"
)

// searchLine stands for the search among the composer's conversations. No name can be it.
const searchLine = "/"

// search narrows the conversation on screen. The zero value shows all of it.
type search struct {
	pair  [2]string // in all traffic, only what these two sent each other
	words string
}

// parseSearch takes two names at the start for a pair.
func parseSearch(typed string) search {
	typed = strings.TrimSpace(typed)
	first, rest, _ := strings.Cut(typed, " ")
	second, words, _ := strings.Cut(strings.TrimSpace(rest), " ")
	isName := func(word string) bool { return len(word) > 1 && word[0] == '@' }
	if !isName(first) || !isName(second) {
		return search{words: typed}
	}
	return search{[2]string{strings.ToLower(first[1:]), strings.ToLower(second[1:])}, strings.TrimSpace(words)}
}

func (s search) isPair() bool { return s.pair[0] != "" }

func (m *model) isSearching() bool { return m.composer.with == searchLine }

// pressInSearch reports whether a key was one of the search line's own.
func (m *model) pressInSearch(msg tea.KeyMsg) (cmd tea.Cmd, handled bool) {
	typed := m.composer.Value()
	isSlash := msg.Type == tea.KeyRunes && string(msg.Runes) == searchLine && !msg.Paste && typed == ""
	switch {
	case !m.isSearching():
		if isSlash {
			m.composer.moveTo(searchLine)
		}
		return nil, isSlash
	case isSlash: // a second one is the start of a message
		m.leaveSearchLine()
		m.composer.press(msg)
	case msg.Type == tea.KeyEsc, msg.Type == tea.KeyCtrlC, msg.Type == tea.KeyBackspace && typed == "":
		m.leaveSearchLine()
	case msg.Type == tea.KeyEnter:
		wanted := parseSearch(typed)
		if wanted.isPair() {
			return m.openSearch(everything, wanted), true
		}
		wanted.pair = m.search.pair
		return m.openSearch(m.sidebar.selected, wanted), true
	case msg.Type == tea.KeyTab:
		m.composer.complete(m.sidebar.addresses())
	default:
		return nil, false
	}
	return nil, true
}

func (m *model) leaveSearchLine() {
	if m.isSearching() {
		m.composer.Reset()
		m.composer.moveTo(m.sidebar.selected)
	}
}

func (m *model) query() messaging.LogQuery {
	if m.search.isPair() {
		return messaging.LogQuery{With: m.search.pair[0], Other: m.search.pair[1], Grep: m.search.words}
	}
	return messaging.LogQuery{With: m.sidebar.selected, Grep: m.search.words}
}

// liveQuery is query under the names that new messages come with.
func (m *model) liveQuery() messaging.LogQuery {
	query := m.query()
	if m.search.isPair() {
		query.With = m.sidebar.mainName(query.With)
		query.Other = m.sidebar.mainName(query.Other)
	}
	return query
}

// picks judges a new message as the relay does those in its log.
func picks(query messaging.LogQuery, entry messaging.Entry) bool {
	sent := func(from, to string) bool { return entry.From == from && slices.Contains(entry.To, to) }
	if query.Other != "" && !sent(query.With, query.Other) && !sent(query.Other, query.With) {
		return false
	}
	fold := func(text string) string { return strings.ToLower(strings.ToUpper(text)) }
	return belongs(entry, query.With) && (query.Grep == "" || strings.Contains(fold(entry.Text), fold(query.Grep)))
}
