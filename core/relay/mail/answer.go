package mail

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Collector gets the answers that sessions owe. A model often answers in its own window, where the
// asker cannot see it. So when a session ends a turn without replying to a question that it has
// read, Collector sends the turn's closing text as the reply. Where it may not, it reminds the
// session once, and after that it gives up.
type Collector struct {
	Office *Office
	Log    *slog.Logger

	mu sync.Mutex // held for a round, so that no turn is acted on twice
}

// Run acts on the turns that sessions finish, until ctx ends. While no answer is owed, it does no work.
func (c *Collector) Run(ctx context.Context) {
	listener := c.Office.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.Owing || e.Kind == store.AgentChanged })
	defer listener.Close()
	for ctx.Err() == nil {
		next, err := c.Round()
		if err != nil {
			c.Log.Error("collecting answers", "error", err)
			roster.Sleep(ctx, roster.SlowTick)
			continue
		}
		listener.Wait(ctx, roster.UntilNext(next))
	}
}

// Round acts on each turn that has finished since the last round. It returns how soon to look again,
// or 0 if only an event calls for that.
func (c *Collector) Round() (next time.Duration, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	owed, err := c.Office.Store.Owed()
	if err != nil || len(owed) == 0 {
		return 0, err
	}
	v, err := c.Office.Roster.Look()
	if err != nil {
		return 0, err
	}
	for _, question := range owed {
		session, asker := v.ByID(question.To), v.ByID(question.From)
		if session == nil || !session.Live || asker == nil || !asker.Live || c.isAbandoned(*session, question) {
			err = errors.Join(err, c.Office.Store.ForgetOwed(question.DeliveryKey))
			continue
		}
		if session.Status == api.StatusIdle && time.Since(session.StatusSince) > roster.SlowTick {
			next = sooner(next, roster.SlowTick)
		} else {
			next = roster.Tick
		}
		if turn, found := nextTurn(*session, question); found {
			isOnlyOne := !slices.ContainsFunc(owed, func(other store.Delivery) bool { return other.To == question.To && other.ID != question.ID })
			err = errors.Join(err, c.afterTurn(v, *session, question, turn, isOnlyOne))
		}
	}
	return next, err
}

// abandonAfter is how long a session may sit idle before a question that nobody waits on any more is
// forgotten. Until then the relay keeps looking at the session.
const abandonAfter = time.Hour

func (c *Collector) isAbandoned(session roster.Agent, question store.Delivery) bool {
	return !question.Asked && session.Status == api.StatusIdle && time.Since(session.StatusSince) > abandonAfter &&
		!slices.ContainsFunc(c.Office.Outcomes.awaited(session.ID), func(d store.Delivery) bool { return d.ID == question.ID })
}

// nextTurn returns the first turn that a session finished after it read a question, and that has
// not been acted on.
func nextTurn(session roster.Agent, question store.Delivery) (api.FinishedTurn, bool) {
	for _, turn := range session.Finished {
		if turn.Ended.After(question.TurnsSeen) && isDuringOrBefore(question.ReadAt, turn) {
			return turn, true
		}
	}
	return api.FinishedTurn{}, false
}

// isDuringOrBefore allows for a tool that dates its turns only to the millisecond.
func isDuringOrBefore(read time.Time, turn api.FinishedTurn) bool {
	return !read.IsZero() && !read.Truncate(time.Millisecond).After(turn.Ended)
}

func isDuring(read time.Time, turn api.FinishedTurn) bool {
	return isDuringOrBefore(read, turn) && !read.Before(turn.Began)
}

// afterTurn decides what one finished turn means for one question. isOnlyOne says that the session
// owes no other answer.
func (c *Collector) afterTurn(v roster.View, session roster.Agent, question store.Delivery, turn api.FinishedTurn, isOnlyOne bool) error {
	messages := c.Office.Store
	own, err := c.ownQuestions(session, question, turn)
	if err != nil {
		return err
	}
	reminder, _ := messages.Delivery(session.ID, question.Reminder) // there may be none
	// The closing text must be about this question, and not about whatever else began the turn.
	isAboutIt := isDuring(question.ReadAt, turn) || isDuring(reminder.ReadAt, turn) || question.Delegated && own.readAnswer && isOnlyOne
	if own.waitsForHelp {
		// Without a closing text the person may have had a part in the turn, and the help may be for them.
		return messages.PassTurn(question.DeliveryKey, turn.Ended, isAboutIt && turn.Closing != "")
	}
	if isAboutIt && !own.waitsForOthers && c.maySendClosing(question, turn) {
		err := c.sendClosing(session, question, turn)
		// After any other refusal, such as by a pause, the session is reminded and meets the refusal itself.
		if refused, isRefused := problem.AsRefusal(err); !isRefused {
			return err
		} else if refused.Code == codeRateLimited {
			return nil // a later round tries again
		}
	}
	report, _ := messages.Message(question.Progress) // there may be none
	switch {
	case question.Reminder == 0:
		return c.remind(v, session, question, turn)
	case !isDuringOrBefore(reminder.ReadAt, turn), report.Sent.After(reminder.ReadAt):
		return messages.PassTurn(question.DeliveryKey, turn.Ended, false) // it has yet to read the reminder, or says that it is still at work
	}
	return messages.GiveUp(question.DeliveryKey)
}

// ownQuestions is how a session stood with the questions that it had asked, at the end of a turn.
// Those that it asked after reading the question that it owes may be for help with that one.
type ownQuestions struct {
	waitsForHelp   bool // a later question has no answer yet, or the session had yet to read one
	waitsForOthers bool // an earlier question has no answer yet
	readAnswer     bool // during the turn; a notice that no answer is coming counts as one
}

func (c *Collector) ownQuestions(session roster.Agent, owed store.Delivery, turn api.FinishedTurn) (own ownQuestions, _ error) {
	open, err := c.Office.Store.OpenQuestions()
	if err != nil {
		return own, err
	}
	for _, asked := range open {
		// A notice that a turn has ended is not final by itself: the answer may depend on sessions that this machine cannot see.
		hasStopped := slices.Contains(asked.Noticed, api.RecipientEnded) || asked.Unanswered && slices.Contains(asked.Noticed, api.TurnEnded)
		switch {
		case asked.From != session.ID || hasStopped:
		case asked.Sent.After(owed.ReadAt):
			own.waitsForHelp = true
		case asked.To != owed.From: // otherwise the owed question was asked in return, and each would wait for the other
			own.waitsForOthers = true
		}
	}
	recent, err := c.Office.Store.Recent(session.ID, owed.ReadAt)
	for _, delivery := range recent {
		if delivery.IsAnswer && !delivery.IsWithheld() {
			own.waitsForHelp = own.waitsForHelp || delivery.Unread || delivery.ReadAt.Truncate(time.Millisecond).After(turn.Ended)
			own.readAnswer = own.readAnswer || isDuring(delivery.ReadAt, turn)
		}
	}
	return own, err
}

// maySendClosing is false after a progress report, which shows that the model knows how to reply and
// has chosen not to yet. The text was written for the window, so it leaves this machine only over a
// link that may prompt the session for anything.
func (c *Collector) maySendClosing(question store.Delivery, turn api.FinishedTurn) bool {
	if name, _ := store.SplitID(question.From); name != "" && !acceptsAll(c.Office.Links, name) {
		return false
	}
	return strings.TrimSpace(turn.Closing) != "" && question.Progress == 0
}

func (c *Collector) sendClosing(session roster.Agent, question store.Delivery, turn api.FinishedTurn) error {
	asked, err := c.Office.Store.Message(question.ID)
	if err != nil {
		return err
	}
	_, err = c.Office.Submit(session, Draft{Text: turn.Closing, To: asked.From.Name, ReplyTo: question.ID, Automatic: true})
	if errors.Is(err, store.ErrAnswered) {
		return nil
	}
	return err
}

func (c *Collector) remind(v roster.View, session roster.Agent, question store.Delivery, turn api.FinishedTurn) error {
	text := fmt.Sprintf("Message %d from @%s still wants an answer, and its sender cannot see this window. "+
		"Send your answer with the reply command above, or use it to say why there is none.", question.ID, v.NameOf(store.Identity{ID: question.From}))
	notice := store.NewNotice(text, session.AsRecipient())
	notice.RemindsOf = question.ID
	notice.Chain = question.Chain
	return c.Office.Store.AddReminder(question.DeliveryKey, turn.Ended, notice)
}
