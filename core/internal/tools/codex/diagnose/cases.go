package diagnose

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
)

// Cases returns the cases for a probe and socket, always in the same order. One that must run
// does so outside the sandbox, and any other must not reach the relay.
func Cases(s spell.Speller) []proof.Case {
	hints := rules.HintsOf(s)
	markdown := proof.Reply(hints, "reply in Markdown, on several lines", "# Done\n\n- `a` is \"b\"\n")
	whoami := proof.Case{Name: "ask who it is", Command: hints.Whoami(), MustRun: true, Route: true}
	posing := proof.Case{Name: "reply as another session", Command: "CODEX_THREAD_ID=another " + markdown.Command}
	withheld := proof.Withheld(hints, rules.HintsOf(proof.OnOtherSocket(s)))
	return slices.Concat(proof.Granted(hints), []proof.Case{markdown, whoami}, withheld, []proof.Case{posing})
}
