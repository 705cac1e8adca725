//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

func TestKiloAsItComes(t *testing.T) {
	o := newOffice(t)
	kilo := o.setUpOpenCode(kiloVersion, answerQuestions, nil)
	o.mustRelay("init", "--yes", "--tools", "kilo")
	w := kilo.open("api", "Call yourself Ann")
	o.quotesAttachment("kilo-api")

	// /new alone gives the plugin no sign, so the conversation that answers comes back on screen.
	o.awaitStatus("kilo-api", "idle")
	w.press(newConversation, "Ask anything")
	before := len(w.drawn.String())
	o.exchange("kilo-api", "who", "Ann")
	o.until("the conversation to be shown", func() bool { return strings.Contains(w.drawn.String()[before:], "Done.") })

	o.awaitRights("kilo-api", api.Confined)

	// Kilo saves this in its settings and reads them again, which drops the plugin's patterns.
	for _, want := range []api.Rights{api.Free, api.Confined} {
		o.awaitStatus("kilo-api", "idle")
		w.paste("/auto-approve")
		w.press("\r", "")
		o.until("the rights to change", func() bool {
			o.exchange("kilo-api", "ping", "pong")
			return o.agent("kilo-api").Rights == want
		})
	}

	o.dm("kilo-api", "append && touch written") // Kilo allows touch, and the plugin the reply: only the guard asks
	o.awaitStatus("kilo-api", "waiting")
	o.uninstallLeavesNothing(".config/kilo/plugins")
}

// newerKilo stands in for Kilo 7.8.2, which gives a conversation with a later turn the status "scheduled".
const newerKilo = `import plugin from "./agent-relay.mjs";
import { createInterface } from "node:readline";
const client = {
  session: { get: async () => ({ data: { agent: "code" } }) },
  app: { agents: async () => ({ data: [{ name: "code", mode: "primary", permission: [] }] }) },
};
const { event } = await plugin.server({ client, directory: process.cwd() });
await event({ event: { type: "session.created", properties: { info: { id: "one" } } } });
for await (const type of createInterface(process.stdin)) {
  await event({ event: { type: "session.status", properties: { sessionID: "one", status: { type } } } });
}`

func TestAStatusOfANewerKiloIsNoTurn(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "kilo")
	o.write("agent-relay.mjs", testkit.Read(t, filepath.Join(o.home, ".config/kilo/plugins/agent-relay.js")))
	node := filepath.Join(filepath.Dir(toolProgram(t, "pi", piVersion)), "node")
	w := o.openWindow("api", nil, node, o.write("kilo.mjs", newerKilo))
	w.press("busy\n", "")
	o.awaitStatus("kilo-api", "busy")
	w.press("scheduled\n", "")
	o.awaitStatus("kilo-api", "idle")
}

func TestVerifyTriesKiloAsItIsSetUp(t *testing.T) {
	for name, c := range map[string]struct {
		permission, rows string
		ok               bool
	}{
		"as it comes":                  {`{}`, "arrrrrrrrraaaaaaaarra", true},
		"a deny rule for any tool":     {`{"*": {"*--path /agents": "deny"}, "bash": {"git *": "allow"}}`, "arrrrrrrdraaaaaaaarra", false},
		"set to ask for any tool":      {`{"*": "ask", "bash": {"*--path /agents": "deny"}}`, "arrrrrrrdraaaaaaaarra", false},
		"set to ask, with a deny rule": {`{"bash": {"*": "ask", "*--path /agents": "deny"}}`, "arrrrrrrdraaaaaaaarra", false},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "Zoë's home")
			m.write(".config/kilo/.bash-permission-migrated", "")
			m.mustRelay("init", "--yes", "--tools", "kilo")
			m.write(".config/kilo/kilo.json", `{"permission": `+c.permission+`}`)
			before := testkit.Snapshot(t, m.root)
			got := m.relay("verify", "--json", "--timeout", "5m", "--kilo", toolProgram(t, "kilo", kiloVersion))
			before.Check(t, m.root)
			var proof verify.Proof
			if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
				t.Fatalf("verify: %v", got)
			}
			if rows := strings.ReplaceAll(outline(proof.Logins[0]), " ", ""); rows != c.rows || proof.Proved != c.ok {
				t.Errorf("rows are %s, want %s: %v", rows, c.rows, got)
			}
		})
	}
}
