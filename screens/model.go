package screens

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
)

// sheet is what covers a screen's list, to be read at full size.
type sheet int

const (
	noSheet sheet = iota
	oneDetail
	everyDetail
)

// Model shows one screen at a time in a terminal, and turns key presses into an Answer.
type Model struct {
	theme         Theme
	screen        Screen
	width, height int

	pinned    []string // text that stays above the panes
	list      list
	columns   columns
	detail    page
	details   map[detailKey][]string // as drawn, since a diff may be long
	placement placement
	sheet     sheet

	field    field
	spinner  spinner.Model
	unfolded bool
	revealed bool // the person has asked to see their own values
	fullHelp bool
	nudge    bool // Enter was pressed where only y goes on
}

// NewModel returns a model with nothing to show yet.
func NewModel(theme Theme) *Model {
	return &Model{
		theme: theme, width: 80, height: 24, field: newField(theme),
		spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot), spinner.WithStyle(theme.styles[accent])),
	}
}

// Show opens a screen.
func (m *Model) Show(screen Screen) tea.Cmd {
	*m = Model{theme: m.theme, width: m.width, height: m.height, field: newField(m.theme), spinner: m.spinner}
	m.list.focus = screen.Focus
	var cmd tea.Cmd
	if screen.Typed != "" {
		cmd = m.field.open(screen.Typed)
	}
	m.Refresh(screen)
	m.keepCursorInView()
	if screen.Mode == Wait {
		return m.spinner.Tick
	}
	return cmd
}

// Refresh replaces the open screen's content, and keeps the person's place in it.
func (m *Model) Refresh(screen Screen) {
	focus := m.list.focus
	switch {
	case screen.Mode == Wait:
		focus = screen.Focus
	case screen.Mode == Choose && focus < len(m.screen.Items) && m.screen.Title == screen.Title:
		// Items come and go, and Enter must never land on another than the one picked.
		picked := m.screen.Items[focus]
		focus = slices.IndexFunc(screen.Items, func(item Item) bool { return item.Label == picked.Label && item.Value == picked.Value })
	}
	m.screen = screen
	m.screen.Items = slices.Clone(screen.Items)
	m.list.focus = max(min(focus, len(screen.Items)-1), 0)
	m.details = map[detailKey][]string{}
	m.layout()
}

// Update takes a message. The answer is nil until the person leaves the screen.
func (m *Model) Update(msg tea.Msg) (*Answer, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			m.width, m.height = msg.Width, msg.Height
			m.layout()
			m.keepCursorInView()
		}
	case spinner.TickMsg:
		if m.screen.Mode == Wait {
			m.spinner, cmd = m.spinner.Update(msg)
		}
	case tea.KeyMsg:
		if move, leaves := m.moveFor(msg); leaves {
			return &Answer{Move: move, Items: m.screen.Items, Chosen: m.list.focus, Typed: m.field.Value()}, nil
		}
		cmd = m.press(msg)
	default:
		cmd = m.field.update(msg)
	}
	return nil, cmd
}

// moveFor reports whether a key leaves the screen, and how.
func (m *Model) moveFor(msg tea.KeyMsg) (move Move, leaves bool) {
	switch keys := m.keys(); {
	case key.Matches(msg, keys.cancel, keys.quit, keys.no):
		return Cancel, true
	case m.field.Focused():
		return Again, key.Matches(msg, keys.next) && m.field.Value() != ""
	case key.Matches(msg, keys.next, keys.yes):
		return Next, true
	default:
		return Back, key.Matches(msg, keys.back) && m.sheet == noSheet
	}
}

// press handles a key that stays on the screen.
func (m *Model) press(msg tea.KeyMsg) (cmd tea.Cmd) {
	switch keys := m.keys(); {
	case key.Matches(msg, keys.complete):
		m.field.complete(m.screen.Complete(m.field.Value()))
	case m.field.Focused() && key.Matches(msg, keys.next, keys.back):
		m.field.close()
	case m.field.Focused():
		cmd = m.field.update(msg)
	case key.Matches(msg, keys.add):
		cmd = m.field.open("")
	case key.Matches(msg, keys.help):
		m.fullHelp = !m.fullHelp
	case key.Matches(msg, keys.tick):
		m.list.items[m.list.focus].Ticked = !m.list.items[m.list.focus].Ticked
		m.list.reveal()
	case key.Matches(msg, keys.tickAll):
		m.list.tickAll()
	case key.Matches(msg, keys.reveal):
		m.revealed = !m.revealed
	case m.sheet != noSheet && key.Matches(msg, keys.open, keys.back):
		m.openSheet(noSheet)
	case m.onFold() && key.Matches(msg, keys.open):
		m.toggleFold()
	case key.Matches(msg, keys.open):
		m.openSheet(oneDetail)
	case key.Matches(msg, keys.every):
		m.openSheet(everyDetail)
	case msg.Type == tea.KeyEnter:
		m.nudge = true
	default:
		m.navigate(msg, keys)
		return nil
	}
	m.layout()
	return cmd
}

func (m *Model) navigate(msg tea.KeyMsg, keys keymap) {
	overflows := m.placement != away && m.detail.overflows()
	switch {
	case m.sheet != noSheet, overflows && key.Matches(msg, keys.pageUp, keys.pageDown):
		m.detail.scroll(msg, keys)
	case m.list.navigate(msg, keys):
		m.detail.scrollTo(0)
		m.layout()
		m.list.reveal()
	}
}

// keepCursorInView scrolls to the cursor, unless that would skip text that is yet to be read.
func (m *Model) keepCursorInView() {
	if m.screen.Mode != Read || m.list.focus > 0 {
		m.list.reveal()
	}
}

func (m *Model) openSheet(which sheet) {
	m.sheet = which
	m.detail.scrollTo(0)
}

func (m *Model) onFold() bool { return m.screen.fold > 0 && m.list.focus == m.screen.fold-1 }

// toggleFold also scrolls as many of the items that appear into view as it can.
func (m *Model) toggleFold() {
	m.unfolded = !m.unfolded
	m.layout()
	m.list.scrollTo(len(m.list.rows))
	m.list.reveal()
}
