package relay

import (
	"fmt"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/printable"
)

type pageKind string

const (
	kindMessage  pageKind = "message"
	kindNotice   pageKind = "notice"
	kindPrompt   pageKind = "prompt"
	kindFinished pageKind = "finished"
	kindSeveral  pageKind = "several" // what the rate limit held back
)

const (
	maxPageText = 1000 // characters

	// maxListed is how many events are kept in full while they wait. Any more are only counted.
	maxListed = 20
)

// pageEvent is what the command reads. Its strings hold no control characters but tabs and line feeds in Text.
type pageEvent struct {
	Kind  pageKind  `json:"kind"`
	Title string    `json:"title"` // holds none of a sender's text
	Text  string    `json:"text"`
	Time  time.Time `json:"time"`
	From  string    `json:"from,omitempty"`
	ID    uint64    `json:"id,omitempty"`    // of a message or a notice
	Pane  string    `json:"pane,omitempty"`  // of a prompt or a finished turn
	Count int       `json:"count,omitempty"` // of several
}

func messageEvent(v roster.View, m store.Message) pageEvent {
	from := printable.Line(v.NameOf(m.From))
	e := pageEvent{Kind: kindMessage, Title: "Message from @" + from, Text: printable.Text(fmt.Sprintf("%.*s", maxPageText, m.Text)), Time: m.Sent, From: from, ID: m.ID}
	switch {
	case m.Purpose == api.PurposeNotice:
		e.Kind = kindNotice
		e.Title = "Notice from relay"
	case m.Ask:
		e.Title = "Question from @" + from
	}
	return e
}

func promptEvent(session *roster.Agent) pageEvent {
	name := printable.Line(session.Name)
	folder := session.CurrentFolder()
	if session.Link() != "" {
		folder = session.FolderThere + " on " + session.Link()
	}
	return pageEvent{
		Kind: kindPrompt, Title: "@" + name + " needs you", Time: session.StatusSince.UTC(), From: name, Pane: printable.Line(session.Pane),
		Text: "It waits at a prompt in " + printable.Line(folder) + ".",
	}
}

// pageBatch is the events of one round.
type pageBatch struct {
	listed []pageEvent
	count  int
}

func (b *pageBatch) add(e pageEvent) {
	b.count++
	if len(b.listed) < maxListed {
		b.listed = append(b.listed, e)
	}
}

// within returns at most so many events, the last of which stands for all that do not fit.
func (b *pageBatch) within(runs int) []pageEvent {
	if b.count <= runs {
		return b.listed
	}
	alone, rest := b.listed[:runs-1:runs-1], b.listed[runs-1:]
	count := b.count - len(alone)
	var lines []string
	for _, e := range rest {
		lines = append(lines, fmt.Sprintf("%s: %.100s", e.Title, strings.Join(strings.Fields(e.Text), " ")))
	}
	if count > len(rest) {
		lines = append(lines, fmt.Sprintf("And %d more.", count-len(rest)))
	}
	title := fmt.Sprintf("%s, and %d more", rest[0].Title, count-1)
	return append(alone, pageEvent{Kind: kindSeveral, Title: title, Text: strings.Join(lines, "\n"), Time: rest[0].Time, Count: count})
}
