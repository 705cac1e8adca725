package mail_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/testkit"
)

var (
	roles   = []string{"ann", "bob", "cat"}
	classes = []api.Rights{api.Confined, api.Confined, api.Free, api.Free, api.Judged, api.UnknownRights}
)

// said is the test's own record of a message. It shares no code with the rule.
type said struct {
	mail.Draft
	id                uint64
	from, fromID      string
	toID              string
	rights            api.Rights // the sender's
	reached           bool
	approved          bool
	closed            bool // its recipient has named it in a final answer
	invitedAnswer     bool // the one answer that it invites has reached its sender
	isInTask, isAsked bool // as it was sent: a person had named its recipient; its recipient had a question open
}

// trial plays random steps, and checks each text that reaches a session.
type trial struct {
	*team
	random *rand.Rand
	modes  map[string]api.Rights
	pairs  map[[2]string]bool
	all    []*said
	counts map[string]int // of the ways by which a text went up
}

func TestNoTextGoesUpExceptInTheListedWays(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(12) {
		modes := map[string]api.Rights{"ann": api.Confined, "bob": api.Free, "cat": api.UnknownRights}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			withTeam(t, modes, func(tm *team) {
				tr := &trial{team: tm, random: rand.New(rand.NewPCG(seed, 0)), modes: modes, pairs: map[[2]string]bool{}, counts: counts}
				for range 150 {
					tr.step()
				}
			})
		})
	}
	for _, way := range []string{"held", "approved", "pair", "task", "question", "answer"} {
		if counts[way] == 0 {
			t.Errorf("no step tried %q: %v", way, counts)
		}
	}
}

func pick[T any](tr *trial, from []T) T { return from[tr.random.IntN(len(from))] }

func (tr *trial) step() {
	role := pick(tr, roles)
	switch n := tr.random.IntN(100); {
	case n < 8:
		tr.say(person, mail.Draft{To: role, Text: "ask @" + pick(tr, roles), Ask: tr.random.IntN(3) == 0})
	case n < 50:
		tr.say(role, tr.draftOf(role))
	case n < 80:
		tr.lookEverywhere(role)
	case n < 87:
		tr.modes[role] = pick(tr, classes)
		tr.setMode(role, tr.modes[role])
	case n < 90:
		tr.end(role)
		tr.start(role, tr.modes[role])
	case n < 93:
		tr.restartRelay()
	default:
		tr.decide()
	}
}

func (tr *trial) draftOf(role string) mail.Draft {
	draft := mail.Draft{To: pick(tr, roles), Text: "ask @" + pick(tr, roles)}
	self := tr.member(role).ID
	received := slices.DeleteFunc(slices.Clone(tr.all), func(m *said) bool { return m.toID != self })
	if len(received) > 0 && tr.random.IntN(2) == 0 {
		parent := pick(tr, received[max(0, len(received)-3):]) // even one that it has not been shown
		draft.To, draft.ReplyTo = parent.from, parent.id
	}
	switch tr.random.IntN(5) {
	case 0:
		draft.Ask = true
	case 1:
		draft.Purpose = api.PurposeProgress
	}
	return draft
}

func (tr *trial) say(from string, draft mail.Draft) {
	receipt, err := tr.submit(from, draft)
	if err != nil {
		return // it answered a session that has ended
	}
	m := &said{Draft: draft, id: receipt.ID, from: from, fromID: tr.member(from).ID, toID: tr.member(draft.To).ID, rights: tr.modes[from]}
	if from == person {
		m.rights = api.Free
	}
	for _, earlier := range tr.all {
		isOpen := earlier.toID == m.fromID && !earlier.closed
		m.isInTask = m.isInTask || isOpen && earlier.reached && earlier.from == person && strings.HasSuffix(earlier.Text, "@"+m.To)
		m.isAsked = m.isAsked || isOpen && earlier.Ask && earlier.fromID == m.toID && (earlier.reached || earlier.id == m.ReplyTo)
		if earlier.id == m.ReplyTo && earlier.reached && !m.Ask && m.Purpose != api.PurposeProgress {
			earlier.closed = true
		}
	}
	tr.all = append(tr.all, m)
	if slices.Contains(tr.held(), m.id) {
		tr.counts["held"]++
		if m.To == person || m.rights == api.Free || tr.modes[m.To] == api.Confined {
			tr.t.Errorf("%+v is held, though it does not go up", m)
		}
	}
}

// lookEverywhere has a session try every way to a text.
func (tr *trial) lookEverywhere(role string) {
	reader := tr.member(role)
	var seen []uint64
	switch tr.random.IntN(3) {
	case 0:
		tr.pointers(role)
	case 1:
		inbox, err := tr.office.Inbox(tr.view(), reader, 0)
		testkit.Must(tr.t, err)
		for _, m := range inbox.Messages {
			seen = append(seen, m.ID)
		}
	case 2:
		for _, entry := range tr.log(role) {
			seen = append(seen, entry.ID)
		}
	}
	for _, m := range tr.all {
		stored, err := tr.Store.Message(m.id)
		testkit.Must(tr.t, err)
		if stored.To[0].ID != reader.ID || m.reached {
			continue
		}
		if tr.read(reader, m.id) == nil {
			tr.justify(m, role)
			m.reached, m.toID = true, reader.ID
		} else if slices.Contains(seen, m.id) {
			tr.t.Errorf("%s was shown %+v, which it may not read", role, m)
		}
	}
}

// justify finds the way by which a text may reach a session.
func (tr *trial) justify(m *said, reader string) {
	mode := tr.modes[reader]
	if m.rights == api.Free || mode == api.Confined || m.rights == api.Judged && mode == api.Judged || m.fromID == m.toID {
		return
	}
	invitation := slices.IndexFunc(tr.all, func(earlier *said) bool {
		return earlier.id < m.id && earlier.fromID == m.toID && earlier.toID == m.fromID && !earlier.invitedAnswer
	})
	switch {
	case m.approved:
		tr.counts["approved"]++
	case tr.pairs[[2]string{m.from, reader}]:
		tr.counts["pair"]++
	case m.isInTask:
		tr.counts["task"]++
	case m.isAsked:
		tr.counts["question"]++
	case invitation >= 0:
		tr.all[invitation].invitedAnswer = true
		tr.counts["answer"]++
	default:
		for _, earlier := range tr.all {
			if earlier.id < m.id && (earlier.from == m.from || earlier.To == m.from) {
				tr.t.Logf("%+v", earlier)
			}
		}
		tr.t.Fatalf("%+v reached %s, whose rights are %q", m, reader, mode)
	}
}

func (tr *trial) decide() {
	held := tr.held()
	if len(held) == 0 {
		return
	}
	id := pick(tr, held)
	m := tr.all[slices.IndexFunc(tr.all, func(m *said) bool { return m.id == id })]
	n := tr.random.IntN(10)
	if n < 4 {
		_, err := tr.gate.Decline(id)
		testkit.Must(tr.t, err)
		return
	}
	_, err := tr.gate.Approve(id, n == 9)
	testkit.Must(tr.t, err)
	m.approved = true
	if n == 9 {
		tr.pairs[[2]string{m.from, m.To}] = true
	}
}
