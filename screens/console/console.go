// Package console draws `relay console`, the live view of the relay. Its [Model] has a sidebar of
// conversations, the transcript of the selected one, and a composer to write in; the review of a
// held message replaces all three. A feed makes the calls to the relay.
package console

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/help"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Relay is the part of a client.Client that the console uses.
type Relay interface {
	Log(context.Context, client.LogQuery, func(api.LogPage) error) error
	Watch(context.Context, client.WatchQuery, func(api.Event) error) error
	Send(context.Context, client.Draft) (api.Receipt, error)
	MarkRead(context.Context, ...api.Message) error
	Cancel(ctx context.Context, id uint64) (api.Cancellation, error)
	Pause(ctx context.Context, name string) ([]string, error)
	Resume(ctx context.Context, name string) ([]string, error)
	Held(ctx context.Context, id uint64) (api.HeldMessage, error)
	Approve(ctx context.Context, id uint64, always bool) (api.Receipt, error)
	Decline(ctx context.Context, id uint64) (api.HeldMessage, error)
}

// Model is the whole console, as a bubbletea model.
type Model struct {
	feed   *feed
	host   host.Host
	styles styles
	now    func() time.Time

	sidebar    sidebar
	transcript transcript
	composer   composer
	review     *review // nil unless a held message is on screen
	help       help.Model
	search     client.LogQuery // words to find and, in all traffic, a pair of names
	alerts     []string        // queued since lastAlert
	lastAlert  time.Time
	tickDue    time.Time // when the earliest timer that is set will fire

	width, height   int
	showingHelp     bool
	followsKeyPress bool // a key press led to what is on screen or loading; see markSeen
	online          bool
	outage          error    // why the stream is down
	feedback        feedback // about the last thing that the person did

	// While a page of history is on its way, events are kept in pendingEvents and applied after
	// it. Otherwise the older states in the page would hide theirs.
	historyRequest int // counts the requests, so that the answer to an older one is dropped
	loading        bool
	pendingEvents  []api.Event
}

// feedback is the result of the person's last action, shown beneath the composer until the next key.
type feedback struct {
	text   string
	failed bool
}

// New returns the console for a terminal. It opens on a name, a #channel or two names with a
// space between, or on all traffic if with is empty, and listens to the relay until ctx ends.
func New(ctx context.Context, host host.Host, relay Relay, out io.Writer, with string) *Model {
	return newModel(newFeed(ctx, relay), host, newStyles(out), with)
}

func newModel(feed *feed, host host.Host, styles styles, with string) *Model {
	with = strings.ToLower(strings.TrimPrefix(with, "@"))
	var search client.LogQuery
	if first, second, isPair := strings.Cut(with, " "); isPair {
		search = client.LogQuery{With: first, Other: strings.TrimPrefix(second, "@")}
		with = allTraffic
	}
	return &Model{
		feed: feed, host: host, styles: styles, now: time.Now, search: search,
		sidebar:    sidebar{selected: with, channels: map[string]bool{}, unread: map[uint64]api.Message{}},
		transcript: transcript{styles: styles, host: host},
		composer:   newComposer(styles, with),
		help:       newHelp(styles),
	}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return tea.Batch(m.feed.listen, m.feed.next) }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.KeyMsg:
		m.feedback = feedback{}
		m.followsKeyPress = true
		if m.review == nil && len(msg.Runes) > 1 && !msg.Paste && string(msg.Runes[0]) == searchLine {
			m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: msg.Runes[:1]})
			msg.Runes = msg.Runes[1:]
		}
		// Quickly typed letters come as one key, which the word "enter" must not pass for.
		msg.Paste = msg.Paste || len(msg.Runes) > 1
		cmd = tea.Batch(m.press(msg), m.markSeen())
	case api.Event:
		cmd = tea.Batch(m.handleEvent(msg), m.feed.next)
	case disconnectedMsg:
		m.online = false
		m.outage = msg.err
		cmd = m.feed.next
	case historyMsg:
		cmd = m.handleHistory(msg)
	case sentMsg:
		m.handleSent(msg)
	case heldMsg:
		m.handleHeld(msg)
	case decidedMsg:
		cmd = m.handleDecided(msg)
	case error:
		m.fail(msg)
	case feedback:
		m.feedback = msg
	}
	m.layOut()
	return m, tea.Batch(cmd, m.scheduleTick())
}

// scheduleTick sets a timer for the next update that time alone causes: an age on screen that changes,
// or a queued alert that is due. With neither, it sets no timer.
func (m *Model) scheduleTick() tea.Cmd {
	next := m.nextTick()
	due := m.now().Add(next)
	if next == 0 || m.tickDue.After(m.now()) && !m.tickDue.After(due) {
		return nil
	}
	m.tickDue = due
	return func() tea.Msg {
		m.feed.sleep(next)
		return tickMsg{}
	}
}

func (m *Model) open(with string) tea.Cmd { return m.openSearch(with, client.LogQuery{}) }

func (m *Model) openSearch(with string, wanted client.LogQuery) tea.Cmd {
	m.leaveSearchLine()
	m.sidebar.selected = with
	m.search = wanted
	m.composer.moveTo(with)
	return m.reload()
}

func (m *Model) reload() tea.Cmd {
	m.transcript.clear()
	m.pendingEvents = nil
	return m.load(0)
}

// load asks for the page of history before a message's id, or for the latest page if before is 0.
func (m *Model) load(before uint64) tea.Cmd {
	m.historyRequest++
	m.loading = true
	return m.feed.history(m.historyRequest, m.query(), before)
}

func (m *Model) handleHistory(page historyMsg) tea.Cmd {
	if page.request != m.historyRequest {
		return nil
	}
	m.loading = false
	if page.err != nil {
		m.fail(page.err)
	}
	m.sidebar.trackMessages(page.entries)
	m.transcript.addHistory(page.entries, page.earlier)
	for _, event := range m.pendingEvents {
		m.showEvent(event)
	}
	m.pendingEvents = nil
	return m.markSeen()
}

func (m *Model) handleEvent(event api.Event) tea.Cmd {
	m.queueAlerts(event)
	renamed := m.sidebar.update(event)
	m.checkStillHeld()
	m.followsKeyPress = m.followsKeyPress && m.loading && m.online
	if !m.isSearching() {
		m.composer.with = m.sidebar.selected // its session may have been renamed
	}
	m.transcript.you = m.sidebar.you
	if !m.online || renamed {
		m.online = true
		m.outage = nil
		return m.reload()
	}
	if m.loading {
		m.pendingEvents = append(m.pendingEvents, event)
	} else {
		m.showEvent(event)
	}
	return nil
}

func (m *Model) showEvent(event api.Event) {
	query := m.query()
	// New messages come under main names, and the search may hold aliases.
	query.With = m.sidebar.mainName(query.With)
	query.Other = m.sidebar.mainName(query.Other)
	elsewhere := func(entry api.LoggedMessage) bool { return !matchesQuery(query, entry) }
	m.transcript.addNew(slices.DeleteFunc(slices.Clone(event.Messages), elsewhere))
	m.transcript.updateStates(event.Changed)
}

// markSeen marks the messages in the open conversation as read. It does so only after a key press, and
// never in all traffic: a console that nobody is looking at must not empty the inbox.
func (m *Model) markSeen() tea.Cmd {
	if !m.followsKeyPress || m.review != nil || m.sidebar.selected == allTraffic || !m.transcript.AtBottom() {
		return nil
	}
	return m.feed.markRead(m.sidebar.takeUnread(m.transcript.contains))
}

func (m *Model) fail(err error) { m.feedback = feedback{text: m.explain(err), failed: true} }

// explain returns an error's message, followed by its hint.
func (m *Model) explain(err error) string {
	failure := problem.From(err)
	if failure.Hint == "" {
		return failure.Error()
	}
	return failure.Error() + ". " + core.AsTyped(m.host, failure.Hint)
}
