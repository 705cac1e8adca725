package screens

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// Model shows one screen at a time in a terminal, and turns key presses into an Answer. It is
// the frame around three smaller models: the body, the control of the screen's Mode, and a field.
type Model struct {
	*body
	control       control
	field         field
	width, height int
	fullHelp      bool
}

// NewModel returns a model with nothing to show yet.
func NewModel(theme Theme) *Model {
	m := &Model{body: &body{theme: theme}, width: 80, height: 24}
	m.Show(Screen{})
	return m
}

// Show opens a screen.
func (m *Model) Show(screen Screen) tea.Cmd {
	m.body = &body{theme: m.theme, list: list{focus: screen.Focus}}
	m.field = newField(m.theme, screen)
	m.fullHelp = false
	var cmd tea.Cmd
	m.control, cmd = newControl(screen.Mode, m.body)
	m.Refresh(screen)
	m.keepCursorInView()
	return cmd
}

// Refresh replaces the open screen's content, and keeps the person's place in it.
func (m *Model) Refresh(screen Screen) {
	m.list.focus = max(min(m.cursorIn(screen), len(screen.Items)-1), 0)
	m.screen = screen
	m.screen.Items = slices.Clone(screen.Items)
	m.details = map[detailKey][]string{}
	m.layout()
}

// Update takes a message. The answer is nil until the person leaves the screen.
func (m *Model) Update(msg tea.Msg) (*Answer, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			m.width, m.height = msg.Width, msg.Height
			m.layout()
			m.keepCursorInView()
		}
		return nil, nil
	case tea.KeyMsg:
		if move, leaves := m.moveFor(msg); leaves {
			return &Answer{Move: move, Items: m.screen.Items, Chosen: m.list.focus, Typed: m.field.Value()}, nil
		}
	}
	defer m.layout()
	pressed, _ := msg.(tea.KeyMsg)
	switch keys := m.keys(); {
	case key.Matches(pressed, keys.add):
		m.field.Focus()
	case key.Matches(pressed, keys.help):
		m.fullHelp = !m.fullHelp
	default:
		return nil, m.active().update(msg)
	}
	return nil, nil
}

func (m *Model) active() control {
	if m.field.Focused() {
		return &m.field
	}
	return m.control
}

func (m *Model) keys() keymap {
	keys := m.active().keys()
	keys.cancel = bindIf(true, "ctrl+c", "cancel", "ctrl+c")
	return keys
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
	case key.Matches(msg, keys.options):
		return OpenOptions, true
	default:
		return Back, key.Matches(msg, keys.back) && m.opened == nothingOpened
	}
}
