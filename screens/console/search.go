package console

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
)

// searchLine is the key that starts a search. It is also the composer's conversation while a search is
// typed, which is safe because no agent can have that name.
const searchLine = "/"

// parseSearch turns a typed search into a query. If it starts with two @names, the query is for the
// messages between those two.
func parseSearch(typed string) client.LogQuery {
	typed = strings.TrimSpace(typed)
	first, rest, _ := strings.Cut(typed, " ")
	second, words, _ := strings.Cut(strings.TrimSpace(rest), " ")
	isName := func(word string) bool { return len(word) > 1 && word[0] == '@' }
	if !isName(first) || !isName(second) {
		return client.LogQuery{Grep: typed}
	}
	return client.LogQuery{With: strings.ToLower(first[1:]), Other: strings.ToLower(second[1:]), Grep: strings.TrimSpace(words)}
}

// isFiltered reports whether the transcript shows the results of a search.
func (m *Model) isFiltered() bool { return m.search != client.LogQuery{} }

// isSearching reports whether a search is being typed.
func (m *Model) isSearching() bool { return m.composer.with == searchLine }

// pressInSearch handles the keys that start, run or cancel a search, and reports whether msg was one.
func (m *Model) pressInSearch(msg tea.KeyMsg) (cmd tea.Cmd, handled bool) {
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
		if wanted.With != "" {
			return m.openSearch(allTraffic, wanted), true
		}
		m.search.Grep = wanted.Grep
		return m.openSearch(m.sidebar.selected, m.search), true
	case msg.Type == tea.KeyTab:
		m.composer.complete(m.sidebar.addresses())
	default:
		return nil, false
	}
	return nil, true
}

func (m *Model) leaveSearchLine() {
	if m.isSearching() {
		m.composer.Reset()
		m.composer.moveTo(m.sidebar.selected)
	}
}

func (m *Model) query() client.LogQuery {
	query := m.search
	query.With = cmp.Or(query.With, m.sidebar.selected)
	return query
}

// matchesQuery reports whether a new message belongs on screen. It must agree with the way the relay
// filters its log, which supplies the older messages.
func matchesQuery(query client.LogQuery, entry api.LoggedMessage) bool {
	sent := func(from, to string) bool { return entry.From == from && slices.Contains(entry.To, to) }
	if query.Other != "" && !sent(query.With, query.Other) && !sent(query.Other, query.With) {
		return false
	}
	with := query.With
	belongs := with == allTraffic || with == "#"+entry.Channel || with == entry.From || slices.Contains(entry.To, with)
	fold := func(text string) string { return strings.ToLower(strings.ToUpper(text)) }
	return belongs && (query.Grep == "" || strings.Contains(fold(entry.Text), fold(query.Grep)))
}
