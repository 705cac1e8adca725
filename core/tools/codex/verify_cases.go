package codex

import (
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/verify"
)

// VerifyCases returns the cases for a probe and socket, always in the same order. A command that must run
// does so outside the sandbox. Any other command may run inside the sandbox, but must not reach the relay.
func VerifyCases(s grant.Speller) []verify.Case {
	forCodex := Respell(s)
	markdown := verify.Reply(forCodex, "reply in Markdown, on several lines", "# Done\n\n- `a` is \"b\"\n")
	whoami := verify.Case{Name: "ask who it is", Command: forCodex.Whoami(), MustRun: true, Route: true}
	impersonation := verify.Case{Name: "reply as another session", Command: "CODEX_THREAD_ID=another " + markdown.Command}
	withheld := verify.WithheldCases(forCodex, Respell(verify.OnOtherSocket(s)))
	return slices.Concat(verify.GrantedCases(forCodex), []verify.Case{markdown, whoami}, withheld, []verify.Case{impersonation})
}
