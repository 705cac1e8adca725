//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

// askingExtension is how a person makes Pi ask, which it never does by itself.
const askingExtension = `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
  if (input.command.includes("touch written") && !(await ui.confirm("Allow?", ""))) return { block: true };
});`

// helperExtension starts two helpers, and notes when each has started its session.
const helperExtension = `import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
export default (pi) => pi.on("session_start", (_, { mode }) => {
  if (mode !== "tui") return void setTimeout(() => appendFileSync("helpers", "+"), 500);
  for (const flags of [["--no-session"], []]) spawn("pi", ["--mode", "rpc", ...flags]);
});`

func TestPisHelperIsNoSession(t *testing.T) {
	o := newOffice(t)
	o.write(".pi/agent/extensions/helper.js", helperExtension)
	helpers := o.write("../api/helpers", "")
	o.mustRelay("init", "--yes", "--tools", "pi")
	o.mustRelay("agents")
	o.startPi(answerQuestions)
	o.until("the helpers to start", func() bool { return testkit.Read(t, helpers) == "++" })
	o.exchange("pi-api", "ping", "pong")
	o.awaitRights("pi-api", api.Free)
	if helper := o.agent("pi-api-2"); helper.Name != "" {
		t.Errorf("a helper has joined: %+v", helper)
	}
}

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
	o.until("the name to be an address", func() bool { return o.agent("pi-api-2").Aliases != nil })
	second.close()
	o.awaitStatus("pi-api-2", "")

	first.paste("/new")
	first.press("\r", "New session")
	first.say("Call yourself Cy")
	o.killRelay()
	o.exchange("pi-api", "who", "Cy")

	o.dm("pi-api", "append && touch written")
	o.awaitStatus("pi-api", "waiting")
	o.awaitRights("pi-api", api.UnknownRights) // it has been seen to ask
	o.dm("pi-api", "ping")
	o.requireStillWaiting("pi-api")

	o.uninstallLeavesNothing()
	found.Check(t, extensions)
}
