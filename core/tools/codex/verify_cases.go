package codex

import (
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/verify"
)

// VerifyCases returns the cases for a probe and socket, always in the same order. One that must run
// does so outside the sandbox, and any other must not reach the relay.
func VerifyCases(s grant.Speller) []verify.Case {
	hints := Respell(s)
	markdown := verify.Reply(hints, "reply in Markdown, on several lines", "# Done\n\n- `a` is \"b\"\n")
	whoami := verify.Case{Name: "ask who it is", Command: hints.Whoami(), MustRun: true, Route: true}
	posing := verify.Case{Name: "reply as another session", Command: "CODEX_THREAD_ID=another " + markdown.Command}
	withheld := verify.Withheld(hints, Respell(verify.OnOtherSocket(s)))
	return slices.Concat(verify.Granted(hints), []verify.Case{markdown, whoami}, withheld, []verify.Case{posing})
}
