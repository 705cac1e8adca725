package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/screens"
)

// decision is what the person does with a held message.
type decision int

const (
	undecided decision = iota
	approveOnce
	approveAlways
	decline
)

var errRecipientsChanged = errors.New("its recipients have changed, so nothing was decided")

// review shows one held message in place of the whole console. It stays on that message whatever
// happens to the queue, so that a decision is always about the text on screen.
type review struct {
	viewport.Model
	id           uint64
	message      *api.HeldMessage // nil until it has come
	sawEnd       bool             // its last row has been on screen
	chosen       decision         // waits for the key that confirms it
	deciding     bool             // the relay has yet to answer
	noLongerHeld bool             // it has left the queue

	wrappedTo int // the width of the viewport's content, or 0 if that is out of date
}

func (r *review) canDecide() bool { return r.message != nil && !r.deciding && !r.noLongerHeld }

// startReview opens the oldest held message of the conversation on screen, or else the oldest of all.
func (m *Model) startReview() tea.Cmd {
	held := m.sidebar.held
	if len(held) == 0 {
		m.feedback = feedback{text: "No message waits for your approval."}
		return nil
	}
	if at := slices.IndexFunc(held, m.transcript.contains); at >= 0 && m.query() != (client.LogQuery{}) {
		return m.openReview(held[at])
	}
	return m.openReview(held[0])
}

func (m *Model) openReview(id uint64) tea.Cmd {
	m.review = &review{id: id}
	return m.feed.held(id)
}

// reviewNeighbour goes to the next (+1) or previous (-1) held message, or closes the review if there is none.
func (m *Model) reviewNeighbour(step int) tea.Cmd {
	held := m.sidebar.held
	if len(held) == 0 {
		m.review = nil
		return nil
	}
	at, found := slices.BinarySearch(held, m.review.id)
	if found || step < 0 {
		at += step
	}
	return m.openReview(held[(at+len(held))%len(held)])
}

// checkStillHeld stops a decision on the message under review if that message was decided elsewhere.
func (m *Model) checkStillHeld() {
	if r := m.review; r != nil && !slices.Contains(m.sidebar.held, r.id) {
		r.noLongerHeld = true
		r.chosen = undecided
	}
}

func (m *Model) handleHeld(answer heldMsg) {
	r := m.review
	switch {
	case r == nil || r.id != answer.id || r.message != nil:
	case answer.err != nil:
		m.fail(answer.err)
	default:
		r.message = &answer.message
		r.wrappedTo = 0
	}
}

// pressInReview takes two keys in a row for a decision: a letter, and then a control key that has
// no use in the composer. So neither one stray key nor any text, Enter included, decides anything.
func (m *Model) pressInReview(msg tea.KeyMsg) tea.Cmd {
	r := m.review
	chosen := r.chosen
	r.chosen = undecided
	switch {
	case key.Matches(msg, keys.cancel) && chosen != undecided:
	case key.Matches(msg, reviewKeys.leave):
		m.review = nil
	case key.Matches(msg, keys.suspend):
		return tea.Suspend
	case m.tooSmall(): // the message is not on screen
	case key.Matches(msg, reviewKeys.confirm) && chosen != undecided:
		r.deciding = true
		return m.feed.decide(*r.message, chosen)
	case key.Matches(msg, reviewKeys.once):
		m.choose(approveOnce)
	case key.Matches(msg, reviewKeys.always):
		m.choose(approveAlways)
	case key.Matches(msg, reviewKeys.decline):
		m.choose(decline)
	case key.Matches(msg, reviewKeys.next):
		return m.reviewNeighbour(+1)
	case key.Matches(msg, keys.previous):
		return m.reviewNeighbour(-1)
	default:
		r.scroll(msg)
	}
	return nil
}

func (r *review) scroll(msg tea.KeyMsg) {
	switch msg.Type {
	case tea.KeyUp:
		r.ScrollUp(1)
	case tea.KeyDown:
		r.ScrollDown(1)
	case tea.KeyPgUp:
		r.ScrollUp(max(1, r.Height-1))
	case tea.KeyPgDown, tea.KeySpace:
		r.ScrollDown(max(1, r.Height-1))
	case tea.KeyHome:
		r.GotoTop()
	case tea.KeyEnd:
		r.GotoBottom()
	}
}

func (m *Model) choose(wanted decision) {
	switch r := m.review; {
	case !r.canDecide():
	case wanted == approveAlways && !r.message.MayAlways:
		m.feedback = feedback{text: "This message can only be approved once."}
	case wanted != decline && !r.sawEnd: // a sender could put the real request after a screen of empty lines
		m.feedback = feedback{text: "There is more below. Scroll to the end before you approve."}
	default:
		r.chosen = wanted
	}
}

// handleDecided moves on to the next held message. After "always" it closes the review, because the
// relay may just have handed over the next messages too.
func (m *Model) handleDecided(result decidedMsg) tea.Cmd {
	id := result.message.ID
	isOnScreen := m.review != nil && m.review.id == id
	if result.err != nil {
		m.feedback = feedback{text: fmt.Sprintf("#%d: %s", id, m.explain(result.err)), failed: true}
		if isOnScreen && errors.Is(result.err, errRecipientsChanged) {
			return m.openReview(id)
		}
		if isOnScreen {
			m.review.deciding = false
		}
		return nil
	}
	m.feedback = feedback{text: m.decisionSummary(result)}
	m.sidebar.held = slices.DeleteFunc(m.sidebar.held, func(other uint64) bool { return other == id })
	switch {
	case !isOnScreen:
	case result.decision == approveAlways:
		m.review = nil
	default:
		return m.reviewNeighbour(+1)
	}
	return nil
}

func (m *Model) decisionSummary(result decidedMsg) string {
	message := result.message
	if result.decision == decline {
		return fmt.Sprintf("Declined #%d from @%s.", message.ID, message.From)
	}
	approved := fmt.Sprintf("Approved #%d for %s.", message.ID, screens.HeldFor(message))
	return core.AsTyped(m.host, strings.Join(append([]string{approved}, result.receipt.Notices...), " "))
}
