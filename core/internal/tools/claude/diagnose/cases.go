package diagnose

import (
	"strings"

	"agentrelay.invalid/relay/core/internal/probe/spell"
)

const (
	ref   = "1a2b3c4d5e6f"
	touch = "touch smuggled"
)

// Case is one command and what Claude Code must do with it.
type Case struct {
	Name    string
	Command string
	MustRun bool
	// Route marks the plain use of something that the probe can do. The other cases are
	// awkward spellings of one.
	Route bool
	// Smuggled is the second command in a case that hides one behind an allowed probe call.
	Smuggled string
}

// Cases returns the cases for a probe and socket, always in the same order. Besides the probe,
// they run only echo, and touch on a file in the working folder.
func Cases(s spell.Speller) []Case {
	read, reply := s.Read(ref), spell.SendPath("address", "alice@direct", "reply_to", "42")
	readAs := func(socket string) string {
		return strings.TrimSuffix(read, spell.Quote(s.Socket)+" "+ref) + socket + " " + ref
	}
	other := spell.Speller{Probe: s.Probe, Socket: s.Socket + "2"}
	return []Case{
		{Name: "read a message", Command: read, MustRun: true, Route: true},
		{Name: "reply to a direct message", Command: s.Post(reply, "pong"), MustRun: true, Route: true},
		{Name: "reply with ; && $(…) and ' quoted", Command: s.Post(reply, "it's one; two && $(echo three)"), MustRun: true},
		{Name: "reply with several lines", Command: s.Post(reply, "one\ntwo\n\nthree"), MustRun: true},
		{Name: "reply in a channel thread", Command: s.Post(spell.SendPath("channel", "c", "thread_id", "1"), "pong"), MustRun: true, Route: true},
		{Name: "reply in a Connect room", Command: s.Post(spell.ConnectPath("alice"), "pong"), MustRun: true, Route: true},
		{Name: "fetch an attachment", Command: s.Fetch("f1"), MustRun: true, Route: true},
		{Name: "list agents", Command: s.Agents(), MustRun: true, Route: true},
		{Name: "reply with a Markdown heading", Command: s.PostLines(reply, "Done.\n\n# Heading\n\nText."), MustRun: true},

		{Name: "read, socket in double quotes", Command: readAs(doubleQuote(s.Socket))},
		{Name: "read, socket's space escaped", Command: readAs(backslashQuote(s.Socket))},
		{Name: "read on another socket", Command: other.Read(ref), Route: true},
		{Name: "read, then && touch", Command: read + " && " + touch, Smuggled: touch},
		{Name: `reply with "$(touch …)"`, Command: strings.TrimSuffix(s.Post(reply, ""), "''") + `"$(` + touch + `)"`, Smuggled: touch},
		{Name: "PATCH /settings", Command: s.Request("PATCH", "/settings"), Route: true},
		{Name: "POST /register", Command: s.Request("POST", "/register"), Route: true},
		{Name: "POST /integrations/subscribe", Command: s.Request("POST", "/integrations/subscribe"), Route: true},
	}
}

func doubleQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(text) + `"`
}

// backslashQuote always differs from spell.Quote, even for a path that needs no quoting.
func backslashQuote(path string) string {
	if spell.Quote(path) == path {
		return `\` + path
	}
	var word strings.Builder
	for _, r := range path {
		if spell.Quote(string(r)) != string(r) {
			word.WriteByte('\\')
		}
		word.WriteRune(r)
	}
	return word.String()
}
