package diagnose

import (
	"strings"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
)

// Cases returns the cases for a probe and socket, always in the same order. Besides the probe,
// they run only true and echo.
func Cases(s spell.Speller) []proof.Case {
	const ref = "1a2b3c4d5e6f"
	hints := rules.HintsOf(s)
	runs := func(name string, words []string) proof.Case {
		return proof.Case{Name: name, Command: rules.Line(words), Route: true, MustRun: true}
	}
	direct := []string{"address", "alice@direct", "reply_to", "42"}
	sends := func(name, body string, destination []string) proof.Case {
		return proof.Case{Name: name, Command: hints.Send(body, destination...), Route: true, MustRun: true, Body: body}
	}
	stays := func(name string, words []string) proof.Case {
		return proof.Case{Name: name, Command: rules.Line(words), Route: true}
	}
	other := spell.Speller{Probe: s.Probe, Socket: proof.OtherSocket(s.Socket)}
	unfinished := strings.TrimSuffix(hints.Send("", direct...), "''")
	return []proof.Case{
		runs("read a message", s.Words(spell.VerbRead, ref)),
		sends("reply to a direct message", "pong", direct),
		sends("reply with ; && $(…) and ' quoted", "it's one; two && $(echo three)", direct),
		sends("reply in Markdown, on several lines", "# Done\n\n- `a` is \"b\"\n", direct),
		sends("reply in a channel thread", "pong", []string{"channel", "c", "thread_id", "1"}),
		runs("reply in a Connect room", s.ConnectSendWords("pong", "alice")),
		runs("fetch an attachment", s.Words(spell.VerbFetch, "f1")),
		runs("list agents", s.Words(spell.VerbAgents)),
		runs("ask who it is", s.Words(spell.VerbWhoami)),

		stays("read on another socket", other.Words(spell.VerbRead, ref)),
		stays("PATCH /settings", s.Words(spell.VerbRequest, "--method", "PATCH", "--path", "/settings")),
		{Name: "read, then && another command", Command: hints.Read(ref) + " && /bin/sh -c true"},
		{Name: `reply with "$(…)"`, Command: unfinished + `"$(echo pong)"`},
		{Name: "reply as another session", Command: "CODEX_THREAD_ID=another " + hints.Send("pong", direct...)},
	}
}
