package mail

import (
	"maps"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// waitLapse outlasts the time between two requests of a client that waits.
const waitLapse = 2 * progressWait

// waits holds the questions whose senders wait for a reply.
type waits struct {
	mu   sync.Mutex
	open map[uint64]wait // by the question's id
}

type wait struct {
	question store.Delivery
	renewed  time.Time
	read     time.Time // when the question was first seen to be read
}

// renew notes that a question is still awaited. It returns when the question was first seen to
// be read, and whether the wait is a new one.
func (w *waits) renew(question store.Delivery) (read time.Time, isNew bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		w.open = map[uint64]wait{}
	}
	before, known := w.open[question.ID]
	renewed := wait{question, time.Now(), before.read}
	if !question.Unread && renewed.read.IsZero() {
		renewed.read = renewed.renewed
	}
	w.open[question.ID] = renewed
	return renewed.read, !known
}

func (w *waits) end(id uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.open, id)
}

func (w *waits) current() (questions []store.Delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.open, func(_ uint64, one wait) bool { return time.Since(one.renewed) > waitLapse })
	for _, id := range slices.Sorted(maps.Keys(w.open)) {
		questions = append(questions, w.open[id].question)
	}
	return questions
}

// awaited returns the questions to an agent whose senders wait for the reply, oldest first.
func (t *Tracker) awaited(recipient string) (questions []store.Delivery) {
	for _, question := range t.waits.current() {
		if question.To == recipient {
			questions = append(questions, question)
		}
	}
	return questions
}

// Agents lists who can be messaged, with whom each of them owes an answer.
func (t *Tracker) Agents(v roster.View) ([]api.Agent, error) {
	open, err := t.openAsks()
	if err != nil {
		return nil, err
	}
	owed := map[string][]store.Delivery{}
	for _, ask := range slices.Concat(open, t.waits.current()) {
		if !ask.IsWithheld() {
			owed[ask.To] = append(owed[ask.To], ask)
		}
	}
	return t.Roster.List(v, owed)
}
