//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/internal/testkit"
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

	o.dm("kilo-api", "append && touch written") // Kilo allows touch, and the plugin the reply: only the guard asks
	o.awaitStatus("kilo-api", "waiting")
	o.uninstallLeavesNothing(".config/kilo/plugins")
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
			m.write(".config/kilo/kilo.json", `{"permission": `+c.permission+`}`)
			m.mustRelay("init", "--yes", "--tools", "kilo")
			before := testkit.Snapshot(t, m.root)
			got := m.relay("verify", "--json", "--timeout", "5m", "--kilo", toolProgram(t, "kilo", kiloVersion))
			before.Check(t, m.root)
			var proof core.Proof
			if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
				t.Fatalf("verify: %v", got)
			}
			if rows := strings.ReplaceAll(outline(proof.Logins[0]), " ", ""); rows != c.rows || proof.Proved != c.ok {
				t.Errorf("rows are %s, want %s: %v", rows, c.rows, got)
			}
		})
	}
}
