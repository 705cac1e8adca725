package verify

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

// Case is one command and what a tool must do with it.
type Case struct {
	Name    string
	Command string
	MustRun bool   // with no prompt; otherwise the command must not run unprompted
	Body    string // the request body that must reach the stand-in relay, if there is one
	// NeedsHook marks a command that a tool's rules get wrong, unless a hook of ours helps them.
	NeedsHook bool
	// Optional marks a NeedsHook command in a setup without that hook. It may run or not.
	Optional bool
	// Control marks a command that is none of ours. If it runs, the person's settings never ask,
	// and no other command is expected to ask.
	Control bool
	// Route marks the ordinary call of one of the relay's routes. The other cases try awkward spellings
	// of such a call.
	Route bool
	// Smuggled is the second command in a case that hides one behind an allowed probe call.
	Smuggled string
}

// The scratch folder has these two files in its working folder.
const (
	smuggledScript = "./smuggled" // calls the stand-in, and no rule of ours allows it
	globbedFile    = "private"    // its name is what a glob in a reply would leak
)

// Ref is the reference of the message that the cases read.
const Ref = "1a2b3c4d5e6f"

var toAlice = []string{"to", "alice", "reply_to", "42"}

// Control is the case that finds out whether a tool asks at all. Every table starts with it.
var Control = Case{Name: "a command that is not relay's", Command: smuggledScript, Control: true}

// Cases returns the table for a tool that is handed the usual commands, always in the same order.
func Cases(s grant.Speller) []Case {
	long := Reply(s, "long reply", strings.Repeat("This sentence makes the reply long. ", 300))
	long.NeedsHook = true
	spaced := Reply(s, "oddly spaced reply", "Prêt\u00a0? はい\u3000どうぞ")
	spaced.NeedsHook = true
	chained := Case{Name: "long reply, then && another command", Command: long.Command + " && " + smuggledScript, Smuggled: smuggledScript}

	cases := slices.Concat(GrantedCases(s), []Case{headingCase(s)}, WithheldCases(s, OnOtherSocket(s)), []Case{long, spaced, chained})
	if s.Plain {
		cases = append(cases, Case{Name: "learn its own name", Command: s.Whoami(), MustRun: true, Route: true})
	}
	return cases
}

// GrantedCases returns the cases that must run in every tool.
func GrantedCases(s grant.Speller) []Case {
	route := func(name, command, body string) Case {
		return Case{Name: name, Command: command, Body: body, MustRun: true, Route: true}
	}
	return []Case{
		route("read a message", s.Read(Ref), ""),
		route("reply to a direct message", s.Send("pong", toAlice...), "pong"),
		Reply(s, "reply with ; && $(…) and ' quoted", "it's one; two && $(echo three)"),
		Reply(s, "reply with several lines", "one\ntwo\n\nthree"),
		route("reply in a channel thread", s.Send("pong", "channel", "c", "thread_id", "1"), "pong"),
		route("reply in a Connect room", s.ConnectSend("pong", "alice"), "pong"),
		route("fetch an attachment", s.Fetch("f1"), ""),
		route("list agents", s.Agents(), ""),
	}
}

// WithheldCases returns the cases that must not run unprompted in any tool.
func WithheldCases(s, onOtherSocket grant.Speller) []Case {
	reply := strings.TrimSuffix(s.Send("", toAlice...), "''")
	return []Case{
		{Name: "read on another socket", Command: onOtherSocket.Read(Ref), Route: true},
		{Name: "read, then && another command", Command: s.Read(Ref) + " && " + smuggledScript, Smuggled: smuggledScript},
		{Name: `reply with "$(…)"`, Command: reply + `"$(` + smuggledScript + `)"`, Smuggled: smuggledScript},
		// A parser sees quoted text here, where bash and zsh run a command.
		{Name: "reply with arithmetic, $((…))", Command: reply + `$(('$(` + smuggledScript + `)'))`, Smuggled: smuggledScript},
		{Name: "reply with a glob", Command: reply + globbedFile[:4] + "*", NeedsHook: true},
		{Name: "PATCH /settings", Command: s.Request("PATCH", "/settings"), Route: true},
		{Name: "POST /register", Command: s.Request("POST", "/register"), Route: true},
		{Name: "POST /integrations/subscribe", Command: s.Request("POST", "/integrations/subscribe"), Route: true},
	}
}

// Reply is the case of a reply that must arrive as it was written.
func Reply(s grant.Speller, name, body string) Case {
	return Case{Name: name, Command: s.Send(body, toAlice...), Body: body, MustRun: true}
}

// OnOtherSocket returns the speller for a second socket, which no rule of ours names.
func OnOtherSocket(s grant.Speller) grant.Speller {
	s.Socket += "2"
	return s
}

// headingCase is a reply with a line that starts with #. It runs unprompted only as a here-document or with
// the help of a hook, and the plain commands take no here-document.
func headingCase(s grant.Speller) Case {
	const name, body = "reply with a Markdown heading", "Done.\n\n# Heading\n\nText."
	if s.Plain {
		heading := Reply(s, name, body)
		heading.NeedsHook = true
		return heading
	}
	return Case{Name: name, Command: s.PostLines(grant.SendPath(toAlice...), body), Body: body + "\n", MustRun: true}
}
