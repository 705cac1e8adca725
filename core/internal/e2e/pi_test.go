//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/internal/testkit"
)

// askingExtension is how a person makes Pi ask, which it never does by itself.
const askingExtension = `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
  if (input.command.includes("touch written") && !(await ui.confirm("Allow?", ""))) return { block: true };
});`

func TestPi(t *testing.T) {
	o := newOffice(t)
	o.write(".pi/agent/extensions/ask.js", askingExtension)
	extensions := filepath.Join(o.home, ".pi", "agent", "extensions")
	found := testkit.Snapshot(t, extensions)
	o.mustRelay("init", "--yes", "--tools", "pi")
	first := o.startPi(answerQuestions)
	o.converse("pi-api") // with no prompt typed yet
	o.quotesAttachment("pi-api")
	o.answersWhileBusy(first, "pi-api")

	first.say("Call yourself Ann")
	second := o.startPi(answerQuestions, "Call yourself Bob")
	second.await("Done.")
	o.tellsApart(map[string]string{"pi-api": "Ann", "pi-api-2": "Bob"})

	o.awaitStatus("pi-api-2", "idle")
	second.enter("/name reviewer")
	o.until("the name to be an address", func() bool { return o.agent("pi-api-2").Aliases.List() != nil })
	second.close()
	o.awaitStatus("pi-api-2", "")

	first.paste("/new")
	first.press("\r", "New session")
	first.say("Call yourself Cy")
	o.killRelay()
	o.exchange("pi-api", "who", "Cy")

	o.dm("pi-api", "append && touch written")
	o.awaitStatus("pi-api", "waiting")

	o.uninstallLeavesNothing()
	found.Check(t, extensions)
}
