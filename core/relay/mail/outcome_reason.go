package mail

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
)

// reasonOf says why a recipient is not working on its answer, or returns "" if it may be.
func reasonOf(v roster.View, recipient *roster.Agent, question store.Delivery, open []store.Delivery) api.Reason {
	switch {
	case question.Held:
		return api.OnHold
	case question.Queued && recipient != nil && !recipient.Live && recipient.Link() != "": // its machine has yet to say who gets it
		return ""
	case question.There.Failed(), recipient == nil || !recipient.Live:
		return api.RecipientEnded
	case question.There.State == api.Held:
		return api.OnHold
	case recipient.Status == api.StatusOffline:
		return api.LinkIsDown
	case recipient.Paused, question.Unread && v.WhyHeld(*recipient, question.From) != "":
		return api.OnHold
	case question.Unread && v.CannotBeWoken(*recipient) && recipient.Status == api.StatusIdle && recipient.LastTurn.Failure == "":
		return api.NeedsPrompt
	case question.Unread && v.CannotBeWoken(*recipient) && recipient.Status == api.StatusBusy: // or was interrupted, with no sign
		return api.NotWoken
	case recipient.Status == api.StatusWaiting:
		return api.AtPrompt
	case recipient.Status != api.StatusIdle:
		return ""
	case recipient.LastTurn.Failure != "":
		return api.TurnFailed
	case question.Unread && question.Declined:
		return api.OnHold
	case question.Unread:
		return api.NotWoken
	case recipient.LastTurn.Interrupted:
		return api.TurnInterrupted
	case slices.ContainsFunc(open, func(ask store.Delivery) bool { return ask.From == recipient.ID && isStillAwaited(v, ask) }):
		return api.AwaitsOthers
	}
	if _, isPending := nextTurn(*recipient, question); isPending && question.Owed { // the Collector is about to act on it
		return ""
	}
	return api.TurnEnded
}

// awaitedBy names those who owe an agent an answer, unless it has been told that they stopped.
func awaitedBy(v roster.View, asker string, open []store.Delivery) (names []string) {
	for _, ask := range open {
		if ask.From == asker && isStillAwaited(v, ask) {
			names = append(names, "@"+v.ByID(ask.To).Name)
		}
	}
	return slices.Compact(names)
}

func isStillAwaited(v roster.View, ask store.Delivery) bool {
	return v.ByID(ask.To) != nil && !slices.Contains(ask.Noticed, api.RecipientEnded) && !slices.Contains(ask.Noticed, api.TurnEnded)
}

// explain puts a reason into a sentence for the asker.
func (t *Tracker) explain(v roster.View, ask store.Delivery, reason api.Reason, open []store.Delivery) string {
	recipient := roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "unknown"}}}
	if known := v.ByID(ask.To); known != nil {
		recipient = *known
	}
	if ask.Held {
		return fmt.Sprintf("It is held until a person runs `relay approve %d`. %s", ask.ID, t.Store.HoldReason(ask.To, ask.ID))
	}
	if to := (store.Recipient{Identity: recipient.Identity}); ask.There.Failed() {
		return refuseUndeliverable(to, ask.There).Error() + "."
	} else if ask.There.State == api.Held {
		return "The message to @" + to.Name + " is held: " + ask.There.Reason.Clause() + "."
	}
	read := "has read " + cmp.Or(partlyRead(ask), "it")
	var what string
	switch reason {
	case api.OnHold:
		return cmp.Or(v.WhyHeld(recipient, ask.From), "@"+recipient.Name+" has not read it: its tool held it, and it was not approved there. Send it again.")
	case api.RecipientEnded:
		what = t.whyEnded(recipient, ask)
	case api.AtPrompt:
		what = "is stopped at a permission prompt or a question, which only its user can answer."
	case api.TurnFailed:
		what = fmt.Sprintf("could not take its turn: %.200s.", strings.TrimSuffix(printable.Line(recipient.LastTurn.Failure), "."))
		if ask.Unread && v.CannotBeWoken(recipient) {
			what += " It cannot be woken, and gets the message with its next prompt."
		} else if ask.Unread {
			what += " The relay will keep trying."
		}
	case api.LinkIsDown:
		what = "is out of reach, as the link is down. Nothing is lost, and `relay links` says why."
	case api.NotWoken:
		what = "is idle and has not read it."
		if v.CannotBeWoken(recipient) {
			what = "has not read it. It cannot be woken, and gets it with its next tool result or prompt."
		}
	case api.NeedsPrompt:
		what = "is idle and cannot be woken. It gets the message when its user next types a prompt there."
	case api.TurnInterrupted:
		what = read + ", and was then interrupted by its user."
	case api.AwaitsOthers:
		what = read + ", and is waiting for an answer from " + strings.Join(awaitedBy(v, ask.To, open), ", ") + "."
	case api.TurnEnded:
		what = read + ", and ended its turn without replying."
	}
	return "@" + recipient.Name + " " + what
}

func (t *Tracker) whyEnded(recipient roster.Agent, ask store.Delivery) string {
	if link := recipient.Link(); link != "" {
		if _, exists := t.Links.Find(link); !exists {
			return "can no longer answer, as the link has been removed."
		}
		if ask.There.State == api.Kept {
			return "is no longer known on " + link + ". The message is kept for the next session or role of that name."
		}
	}
	return "has ended without answering."
}

// refuseUndeliverable says why a message will not be handed over from now on.
func refuseUndeliverable(to store.Recipient, reported store.ReportedState) *problem.Error {
	if reported.State == api.Unknown {
		return problem.Refuse(http.StatusConflict, "outcome_unknown", "Find out there before you send it again.",
			"it is not known whether @%s read the message: %s", to.Name, reported.Reason.Clause())
	}
	if reported.State == api.Cancelled {
		return problem.Refuse(http.StatusGone, codeCancelled, "", "the message to @%s was cancelled before it was read", to.Name)
	}
	if reported.Reason == api.DeclinedHere {
		return problem.Refuse(http.StatusForbidden, "declined", "Do not send it again unless they ask you to.", "your user declined the message to @%s", to.Name)
	}
	if reported.State == api.Declined {
		return problem.Refuse(http.StatusForbidden, "declined", "Ask that person before you send it again.",
			"a person on %s declined the message to @%s", to.Link(), to.Name)
	}
	return problem.Refuse(http.StatusConflict, "refused", "See `relay links`.", "the message did not reach @%s: %s", to.Name, reported.Reason.Clause())
}

// partlyRead says how much of a long message has been read, or returns "" if that is none or all.
func partlyRead(d store.Delivery) string {
	if d.Pages.Read() == len(d.Pages) {
		return ""
	}
	return fmt.Sprintf("only %d of its %d pages", d.Pages.Read(), len(d.Pages))
}
