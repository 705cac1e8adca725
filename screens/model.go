package screens

import (
	"slices"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/spinner"
	"github.com/charmbracelet/bubbles/textinput"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"
)

// Model shows one screen at a time in a terminal, and turns key presses into an Answer.
type Model struct {
	theme         Theme
	screen        Screen
	width, height int

	body     viewport.Model
	itemRows [][2]int // each item's first and last row in the body
	focus    int
	input    textinput.Model
	spinner  spinner.Model
	fullHelp bool
	nudge    bool // Enter was pressed where only y goes on
}

// NewModel returns a model with nothing to show yet.
func NewModel(theme Theme) *Model {
	m := &Model{theme: theme, width: 80, height: 24, input: textinput.New()}
	m.input.Prompt = ""
	m.input.Cursor.Style = theme.styles[plain]
	m.input.Cursor.SetMode(cursor.CursorStatic)
	m.spinner = spinner.New(spinner.WithSpinner(spinner.MiniDot), spinner.WithStyle(theme.styles[accent]))
	return m
}

// Show opens a screen.
func (m *Model) Show(screen Screen) tea.Cmd {
	m.focus, m.nudge, m.body.YOffset = screen.Focus, false, 0
	m.input.Reset()
	m.input.Blur()
	m.Refresh(screen)
	m.reveal()
	if screen.Mode == Wait {
		return m.spinner.Tick
	}
	return nil
}

// Refresh replaces the open screen's content, and keeps the person's place in it.
func (m *Model) Refresh(screen Screen) {
	if m.focus < len(m.screen.Items) && m.screen.Title == screen.Title && screen.Mode == Choose {
		// Items come and go, and Enter must never land on another than the one picked.
		picked := m.screen.Items[m.focus].Label
		m.focus = slices.IndexFunc(screen.Items, func(item Item) bool { return item.Label == picked })
	}
	m.screen = screen
	m.screen.Items = slices.Clone(screen.Items)
	m.focus = max(min(m.focus, len(screen.Items)-1), 0)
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
			m.reveal()
		}
	case spinner.TickMsg:
		if m.screen.Mode == Wait {
			m.spinner, cmd = m.spinner.Update(msg)
		}
	case tea.KeyMsg:
		if move, left := m.press(msg); left {
			return &Answer{Move: move, Items: m.screen.Items, Chosen: m.focus, Typed: m.input.Value()}, nil
		}
		m.fit()
	}
	return nil, cmd
}

func (m *Model) press(msg tea.KeyMsg) (move Move, left bool) {
	typing := m.input.Focused()
	switch keys := keysFor(m.screen, typing); {
	case key.Matches(msg, keys.cancel, keys.quit, keys.no):
		return Cancel, true
	case typing && key.Matches(msg, keys.next) && m.input.Value() != "":
		return Again, true
	case typing && key.Matches(msg, keys.next, keys.back):
		m.input.Reset()
		m.input.Blur()
	case typing:
		m.input, _ = m.input.Update(msg)
	case key.Matches(msg, keys.next, keys.yes):
		return Next, true
	case key.Matches(msg, keys.back):
		return Back, true
	case key.Matches(msg, keys.add):
		m.input.Focus()
	case key.Matches(msg, keys.help):
		m.fullHelp = !m.fullHelp
	case key.Matches(msg, keys.tick):
		m.screen.Items[m.focus].Ticked = !m.screen.Items[m.focus].Ticked
		m.focusOn(m.focus)
	case msg.Type == tea.KeyEnter:
		m.nudge = true
	default:
		m.navigate(msg, keys)
	}
	return 0, false
}

// navigate moves the cursor while there is an item to move to, and scrolls otherwise.
func (m *Model) navigate(msg tea.KeyMsg, keys keymap) {
	last := len(m.screen.Items) - 1
	switch {
	case key.Matches(msg, keys.up) && m.focus > 0:
		m.focusOn(m.focus - 1)
	case key.Matches(msg, keys.up):
		m.body.ScrollUp(1)
	case key.Matches(msg, keys.down) && m.focus < last:
		m.focusOn(m.focus + 1)
	case key.Matches(msg, keys.down):
		m.body.ScrollDown(1)
	case key.Matches(msg, keys.pageUp):
		m.body.PageUp()
	case key.Matches(msg, keys.pageDown):
		m.body.PageDown()
	case key.Matches(msg, keys.top):
		m.focusOn(0)
		m.body.GotoTop()
	case key.Matches(msg, keys.bottom):
		m.focusOn(last)
		m.body.GotoBottom()
	}
}

func (m *Model) focusOn(item int) {
	if len(m.screen.Items) > 0 {
		m.focus = item
		m.layout()
		m.reveal()
	}
}

// reveal scrolls just enough to show the focused item.
func (m *Model) reveal() {
	if m.focus < len(m.itemRows) {
		rows := m.itemRows[m.focus]
		m.body.SetYOffset(min(max(m.body.YOffset, rows[1]+1-m.body.Height), rows[0]))
	}
}
