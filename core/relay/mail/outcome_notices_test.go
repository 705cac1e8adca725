package mail

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestALeadHearsOfEachWorkerOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		question := tm.send(lead, Draft{To: "fake-a, fake-b,fake-c,fake-a", Ask: true})
		for _, worker := range workers {
			tm.read(worker)
		}
		tm.send("fake-a", Draft{To: lead, ReplyTo: question, Purpose: api.PurposeProgress})
		tm.hears(time.Hour)

		tm.setStatus("fake-b", api.StatusWaiting)
		tm.hears(9 * time.Second)
		tm.hears(3*time.Second, "@fake-b is stopped at a permission prompt", "Still to answer", "@fake-a", "@fake-c")

		tm.kill("fake-c")
		tm.setStatus("fake-a", api.StatusIdle)
		tm.hears(10*time.Second, "@fake-c has ended", "@fake-a has read it, and ended its turn")
		tm.stop()
		tm.start()
		tm.hears(time.Hour)

		tm.send("fake-a", Draft{To: lead})
		agents, err := tm.tracker.Agents(tm.view())
		testkit.Must(t, err)
		var owing []string
		for _, agent := range agents {
			if len(agent.Owes) > 0 && time.Since(agent.OwesSince) > 2*time.Hour {
				owing = append(owing, fmt.Sprint(agent.Name, " ", agent.Status, " ", strings.Join(agent.Owes, " ")))
			}
		}
		if want := []string{"fake-b waiting fake-api", "fake-c ended fake-api"}; !slices.Equal(owing, want) {
			t.Errorf("owing: %q, want %q", owing, want)
		}
	})
}

func TestALeadHearsWhyATurnFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		tm.send(lead, Draft{To: "fake-a", Ask: true})
		tm.set("fake-a", func(s *tool.Session) {
			s.Status = api.StatusIdle
			s.LastTurn.Failure = "429 Too Many Requests"
		})
		tm.hears(10*time.Second, "@fake-a could not take its turn: 429 Too Many Requests")
		_, err := tm.office.Submit(tm.member(lead), Draft{To: "fake-a", ReplyTo: 2, Text: "noted"})
		if err == nil || !strings.Contains(err.Error(), "a notice takes no answer") {
			t.Errorf("an answer to the notice: %v", err)
		}
	})
}

func TestTheLoopLimitAdmitsExactlyItsNumber(t *testing.T) {
	for _, limit := range []int{1, 2, 7} {
		for _, freed := range workers[:2] {
			synctest.Test(t, func(t *testing.T) {
				tm := newTeam(t)
				_, err := tm.Store.SetSetting("loop-limit", new(strconv.Itoa(limit)))
				testkit.Must(t, err)
				var last uint64
				turn := 0
				trade := func() (admitted int) {
					for ; admitted <= limit; admitted++ {
						receipt, err := tm.office.Submit(tm.member(workers[turn%2]), Draft{To: workers[(turn+1)%2], ReplyTo: last, Text: "thanks"})
						if err != nil {
							break
						}
						last = receipt.ID
						turn++
					}
					return admitted
				}
				first, retried := trade(), trade()
				tm.send("alice", Draft{To: freed})
				if again := trade(); first != limit || retried != 0 || again != limit {
					t.Errorf("a limit of %d admits %d, then %d, and %d once a person wrote to %s", limit, first, retried, again, freed)
				}
				if notices := tm.read("alice"); len(notices) != 2 {
					t.Errorf("the person was told %q, want once a trip", notices)
				}
			})
		}
	}
}

func TestASessionThatWaitsForItsOwnWorkersHasNotGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		question := tm.send(lead, Draft{To: "fake-a", Ask: true})
		tm.read("fake-a")
		tm.send("fake-a", Draft{To: "fake-b", Ask: true})
		tm.read("fake-b")
		tm.setStatus("fake-a", api.StatusIdle)
		const waiting = "@fake-a has read it, and is waiting for an answer from @fake-b."
		tm.hears(time.Minute, waiting, "A late reply will still wake you.")
		progress, err := tm.tracker.AwaitUpdate(t.Context(), tm.view(), tm.member(lead), question, 0, "read")
		if err == nil && progress.Reason == "" { // a wait begins with a moment's grace
			progress, err = tm.tracker.AwaitUpdate(t.Context(), tm.view(), tm.member(lead), question, 0, "read")
		}
		if progress.Notice != waiting || err != nil {
			t.Errorf("a wait got %+v, %v", progress, err)
		}
		tm.send("fake-b", Draft{To: "fake-a"})
		tm.hears(time.Minute, "@fake-a has read it, and ended its turn")
	})
}

// ledger is what a test expects of each question, by recipient and id.
type ledger map[string]map[uint64]*entry

type entry struct {
	from      string
	ask, read bool
}

func TestOnlyAnAnswerClosesAQuestionAndEveryOtherAskGetsANotice(t *testing.T) {
	everyone := append([]string{lead, "alice"}, workers...)
	for seed := range uint64(25) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(names []string) string { return names[random.IntN(len(names))] }
			tm := newTeam(t)
			open := ledger{}
			for _, name := range everyone {
				open[name] = map[uint64]*entry{}
			}
			notices := map[string]string{}
			for range 60 {
				switch who := pick(everyone); random.IntN(10) {
				case 0:
					_, err := tm.Roster.SetPaused(pick(workers), "", random.IntN(2) == 0)
					testkit.Must(t, err)
				case 1:
					tm.stop()
					tm.start()
				case 2:
					tm.setStatus(pick(workers), []api.Status{api.StatusIdle, api.StatusBusy, api.StatusWaiting}[random.IntN(3)])
					time.Sleep(time.Duration(random.IntN(15)) * time.Second)
				case 3, 4:
					notices[who] += strings.Join(tm.read(who), "\n")
					for _, question := range open[who] {
						question.read = true
					}
				default:
					draft := Draft{To: pick(everyone), Text: "text", Ask: random.IntN(2) == 0}
					if random.IntN(4) == 0 {
						draft.To += "," + pick(everyone)
					}
					if !draft.Ask {
						draft.Purpose = []api.Purpose{"", "", api.PurposeAside, api.PurposeProgress}[random.IntN(4)]
					}
					if ids := slices.Sorted(maps.Keys(open[who])); len(ids) > 0 && random.IntN(3) == 0 {
						draft.ReplyTo = ids[random.IntN(len(ids))]
					}
					open.send(tm, who, draft)
				}
			}
			for _, worker := range workers {
				tm.setStatus(worker, api.StatusIdle)
			}
			time.Sleep(2 * time.Minute)
			for _, name := range everyone {
				notices[name] += strings.Join(tm.read(name), "\n")
			}
			for _, to := range append([]string{lead}, workers...) {
				for id, question := range open[to] {
					if question.ask && !strings.Contains(notices[question.from], fmt.Sprintf("No answer to message %d: @%s ", id, to)) {
						t.Errorf("seed %d: @%s heard nothing of message %d to @%s", seed, question.from, id, to)
					}
				}
			}
		})
	}
}

// send fails the test if the message closes a question that it may not, or leaves open one that it names.
func (open ledger) send(tm *team, from string, draft Draft) {
	receipt, err := tm.office.Submit(tm.member(from), draft)
	if err != nil {
		if !tm.member(from).Paused {
			tm.t.Fatalf("%+v: %v", draft, err)
		}
		return
	}
	closed := 0
	for to, questions := range open {
		recipient := tm.member(to)
		for id, question := range questions {
			delivery, err := tm.Store.Delivery(recipient.ID, id)
			testkit.Must(tm.t, err)
			named := to == from && draft.ReplyTo == id && slices.Contains(receipt.To, question.from) && draft.Purpose != api.PurposeProgress
			implied := to == from && draft.ReplyTo == 0 && question.read && slices.Equal(receipt.To, []string{question.from}) && draft.Purpose == "" && !draft.Ask
			if isClosed := delivery.Reply != 0; isClosed && !named && !implied || named && !isClosed {
				tm.t.Fatalf("%+v from %s: message %d to %s is closed = %t", draft, from, id, to, isClosed)
			} else if isClosed {
				closed++
				delete(questions, id)
			}
		}
	}
	if closed > 1 {
		tm.t.Fatalf("%+v closed %d questions", draft, closed)
	}
	for _, to := range receipt.To {
		open[to][receipt.ID] = &entry{from: from, ask: draft.Ask}
	}
}
