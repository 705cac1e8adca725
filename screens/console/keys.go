package console

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/screens"
)

type keyMap struct {
	send, newline, next, previous, line, page, back, expand, search, find, cancel, review, withdraw, pause, pane, clear, suspend, help, quit key.Binding
}

var keys = keyMap{
	send:     screens.Bind("enter", "send", "enter"),
	newline:  screens.Bind("ctrl+j", "new line", "ctrl+j", "alt+enter"),
	next:     screens.Bind("tab", "next conversation", "tab", "ctrl+n"),
	previous: screens.Bind("shift+tab", "previous conversation", "shift+tab", "ctrl+p"),
	line:     screens.Bind("↑↓", "scroll", "up", "down"),
	page:     screens.Bind("pgup pgdn", "scroll a page", "pgup", "pgdown"),
	back:     screens.Bind("esc", "newest message, then all traffic", "esc"),
	expand:   screens.Bind("ctrl+o", "unfold or fold long messages", "ctrl+o"),
	search:   screens.Bind("/", "search", "/"),
	find:     screens.Bind("enter", "search", "enter"),
	cancel:   screens.Bind("esc", "cancel", "esc"),
	review:   screens.Bind("ctrl+r", "review held messages", "ctrl+r"),
	withdraw: screens.Bind("ctrl+x", "cancel your latest message", "ctrl+x"),
	pause:    screens.Bind("ctrl+s", "pause or resume", "ctrl+s"),
	pane:     screens.Bind("ctrl+g", "go to its tmux pane", "ctrl+g"),
	clear:    screens.Bind("ctrl+c", "clear", "ctrl+c"),
	suspend:  screens.Bind("ctrl+z", "suspend", "ctrl+z"),
	help:     screens.Bind("?", "help", "?", "f1"),
	quit:     screens.Bind("ctrl+c", "quit", "ctrl+c", "ctrl+d"),
}

// reviewKeys work while a held message is on screen.
var reviewKeys = struct{ once, always, decline, confirm, next, scroll, leave key.Binding }{
	once:    screens.Bind("o", "once", "o"),
	always:  screens.Bind("a", "always", "a"),
	decline: screens.Bind("d", "decline", "d"),
	confirm: screens.Bind("ctrl+y", "yes", "ctrl+y"),
	next:    screens.Bind("tab", "next", "tab", "ctrl+n"),
	scroll:  screens.Bind("↑↓ space end", "scroll", "up", "down", " ", "end"),
	leave:   screens.Bind("esc", "back", "esc", "ctrl+c"),
}

// briefKeys lists the keys for the last row, the most needed first.
func (m *Model) briefKeys() []key.Binding {
	switch waiting := m.sidebar.waiting(); {
	case m.isSearching():
		return []key.Binding{keys.find, keys.cancel}
	case !m.composer.empty():
		return []key.Binding{keys.send, keys.newline, keys.clear}
	case len(m.sidebar.held) > 0:
		return []key.Binding{keys.help, keys.review, keys.quit, keys.next}
	case len(waiting) > 0 && waiting[0].Pane != "":
		return []key.Binding{keys.help, keys.quit, keys.pane, keys.next}
	}
	return []key.Binding{keys.help, keys.quit, keys.next, keys.line, keys.search}
}

func (k keyMap) all() []key.Binding {
	return []key.Binding{k.next, k.previous, k.send, k.newline, k.line, k.page, k.back, k.expand, k.search, k.review, k.withdraw, k.pause, k.pane, k.suspend, k.quit}
}

func newHelp(s styles) help.Model {
	model := help.New()
	model.Styles = help.Styles{
		Ellipsis: s.faint,
		ShortKey: s.plain, ShortDesc: s.faint, ShortSeparator: s.faint,
		FullKey: s.you, FullDesc: s.plain, FullSeparator: s.faint,
	}
	return model
}

func (m *Model) press(msg tea.KeyMsg) tea.Cmd {
	if m.review != nil {
		return m.pressInReview(msg)
	}
	wasShowingHelp := m.showingHelp
	m.showingHelp = false
	if cmd, handled := m.pressInSearch(msg); handled {
		return cmd
	}
	switch {
	case key.Matches(msg, keys.quit) && m.composer.empty():
		return m.feed.quit()
	case key.Matches(msg, keys.clear):
		m.composer.Reset()
	case key.Matches(msg, keys.suspend):
		return tea.Suspend
	case key.Matches(msg, keys.help) && (m.composer.empty() || msg.Type != tea.KeyRunes):
		m.showingHelp = !wasShowingHelp
	case key.Matches(msg, keys.back):
		if !wasShowingHelp {
			return m.back()
		}
	case key.Matches(msg, keys.next):
		if !m.composer.complete(m.sidebar.addresses()) {
			return m.open(m.sidebar.neighbour(+1))
		}
	case key.Matches(msg, keys.previous):
		return m.open(m.sidebar.neighbour(-1))
	case key.Matches(msg, keys.send):
		return m.send()
	case key.Matches(msg, keys.review):
		return m.startReview()
	case key.Matches(msg, keys.withdraw):
		return m.cancelLatest()
	case key.Matches(msg, keys.pause):
		return m.togglePause()
	case key.Matches(msg, keys.pane):
		return m.goToPane()
	case key.Matches(msg, keys.expand):
		m.transcript.toggleFolding()
	case key.Matches(msg, keys.page):
		return m.scroll(msg.Type == tea.KeyPgUp, max(1, m.transcript.Height-1))
	case key.Matches(msg, keys.line) && len(m.composer.rows()) == 1:
		return m.scroll(msg.Type == tea.KeyUp, 1)
	default:
		m.composer.press(msg)
	}
	return nil
}

// back goes to the newest message, from there out of a search, and then to all traffic.
func (m *Model) back() tea.Cmd {
	if m.transcript.AtBottom() && m.isFiltered() {
		return m.open(m.sidebar.selected)
	}
	if m.transcript.AtBottom() && m.sidebar.selected != allTraffic {
		return m.open(allTraffic)
	}
	m.transcript.GotoBottom()
	return nil
}

func (m *Model) scroll(up bool, rows int) tea.Cmd {
	if !up {
		m.transcript.ScrollDown(rows)
		return nil
	}
	m.transcript.ScrollUp(rows)
	if m.transcript.AtTop() && m.transcript.hasEarlier && !m.loading {
		return m.load(m.transcript.blocks[0].ID)
	}
	return nil
}
