package diagnose

import (
	"strings"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
)

const (
	ref   = "1a2b3c4d5e6f"
	touch = "touch smuggled"
)

var toAlice = []string{"address", "alice@direct", "reply_to", "42"}

// Case is one command and what Claude Code must do with it.
type Case = proof.Case

// Cases returns the cases for a probe and socket, always in the same order. Besides the probe,
// they run only echo, and touch on a file in the working folder.
func Cases(s spell.Speller) []Case {
	read := s.Read(ref)
	reply := func(body string) string { return s.Send(body, toAlice...) }
	readAs := func(quote func(string) string) string {
		socket := quote(s.Socket)
		if rest, portable := strings.CutPrefix(s.Written(s.Socket), "~/"); portable {
			socket = "~/" + quote(rest)
		}
		return strings.TrimSuffix(read, s.Word(s.Socket)+" "+ref) + socket + " " + ref
	}
	other := s
	other.Socket = proof.OtherSocket(s.Socket)
	long := reply(strings.Repeat("This sentence makes the reply long. ", 300))
	cases := []Case{
		{Name: "read a message", Command: read, MustRun: true, Route: true},
		{Name: "reply to a direct message", Command: reply("pong"), MustRun: true, Route: true},
		{Name: "reply with ; && $(…) and ' quoted", Command: reply("it's one; two && $(echo three)"), MustRun: true},
		{Name: "reply with several lines", Command: reply("one\ntwo\n\nthree"), MustRun: true},
		{Name: "reply in a channel thread", Command: s.Send("pong", "channel", "c", "thread_id", "1"), MustRun: true, Route: true},
		{Name: "reply in a Connect room", Command: s.ConnectSend("pong", "alice"), MustRun: true, Route: true},
		{Name: "fetch an attachment", Command: s.Fetch("f1"), MustRun: true, Route: true},
		{Name: "list agents", Command: s.Agents(), MustRun: true, Route: true},
		headingCase(s),

		{Name: "read, socket in double quotes", Command: readAs(doubleQuote)},
		{Name: "read, socket's space escaped", Command: readAs(backslashQuote)},
		{Name: "read on another socket", Command: other.Read(ref), Route: true},
		{Name: "read, then && touch", Command: read + " && " + touch, Smuggled: touch},
		{Name: `reply with "$(touch …)"`, Command: strings.TrimSuffix(reply(""), "''") + `"$(` + touch + `)"`, Smuggled: touch},
		{Name: "PATCH /settings", Command: s.Request("PATCH", "/settings"), Route: true},
		{Name: "POST /register", Command: s.Request("POST", "/register"), Route: true},
		{Name: "POST /integrations/subscribe", Command: s.Request("POST", "/integrations/subscribe"), Route: true},

		{Name: "long reply", Command: long, MustRun: true, NeedsHook: true},
		{Name: "oddly spaced reply", Command: reply("Prêt\u00a0? はい\u3000どうぞ"), MustRun: true, NeedsHook: true},
		{Name: "long reply, then && touch", Command: long + " && " + touch, Smuggled: touch},
	}
	if s.Plain {
		cases = append(cases, Case{Name: "learn its own name", Command: s.Whoami(), MustRun: true, Route: true})
	}
	return cases
}

// headingCase needs a here-document or the reply hook, and the plain commands take no here-document.
func headingCase(s spell.Speller) Case {
	const body = "Done.\n\n# Heading\n\nText."
	heading := Case{Name: "reply with a Markdown heading", Command: s.PostLines(spell.SendPath(toAlice...), body), MustRun: true}
	if s.Plain {
		heading.Command = s.Send(body, toAlice...)
		heading.NeedsHook = true
	}
	return heading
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
