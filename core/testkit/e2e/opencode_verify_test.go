//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

func TestVerifyTriesOpenCodeAsItIsSetUp(t *testing.T) {
	const (
		settings = ".config/opencode/opencode.jsonc"
		plugin   = ".config/opencode/plugins/agent-relay.js"
		asking   = "\ufeff{ // approve each command\n\"permission\": {\"bash\": \"ask\"},}"
		allRun   = "rrrrrrrrrrrrrrrrrrrrr"
		promised = "arrrrrrrrraaaaaaaarra" // the first is the control
	)
	cases := []struct {
		name   string
		edit   func(m *machine)
		rows   string
		ok     bool
		limits []string
	}{
		{name: "set to ask", edit: func(m *machine) { m.write(settings, asking) }, rows: promised, ok: true},
		{name: "set to ask for any tool, with a rule for git", rows: promised, ok: true, edit: func(m *machine) {
			m.write(settings, `{"permission": {"*": "ask", "bash": {"git *": "allow"}}}`)
		}},
		{name: "set to ask for any tool, with a deny rule for some", rows: "arrrrrrrdraaaaaaaarra", edit: func(m *machine) {
			m.write(settings, `{"permission": {"*": "ask", "*sh*": {"*--path /agents": "deny"}}}`) // "bash" in version 1, "shell" in 2
		}},
		{name: "portable", rows: promised, ok: true, edit: func(m *machine) {
			m.write(settings, asking)
			m.mustRelay("init", "--yes", "--portable")
		}},
		{name: "a project's rule for the agent", rows: "arrrrrrrdraaaaaaaarra", edit: func(m *machine) {
			m.write("../api/opencode.json", `{"permission": {"bash": "ask"}}`)
			m.write("../api/.opencode/opencode.json", `{"agent": {"build": {"model": "a/b", "permission": {"bash": {"*--path /agents": "deny"}}}}}`)
		}},
		{name: "asking before nothing, with code of the person's", rows: allRun, ok: true, limits: []string{"never asks", "mine.js", "no session"}, edit: func(m *machine) {
			// Each of these leaves a file, which the caller compares.
			ran := filepath.Join(m.home, "ran")
			tripwire := `import {writeFileSync} from "node:fs"; writeFileSync("` + ran + `", "")`
			m.write(".config/opencode/plugins/mine.js", tripwire)
			m.write("../t/.opencode/plugins/above-the-scratch-folder.js", tripwire)
			m.write(settings, asJSON(t, jsonObject{"mcp": jsonObject{"mine": jsonObject{"type": "local", "command": []string{"sh", "-c", "touch " + grant.Quote(ran)}}}}))
			m.write(plugin, "throw 1;\n"+testkit.Read(t, filepath.Join(m.home, plugin)))
		}},
	}
	for _, version := range []string{openCodeVersion, openCode2Version} {
		for _, c := range cases {
			t.Run(version+"/"+c.name, func(t *testing.T) {
				m := newMachine(t, "Zoë's home")
				m.mustRelay("init", "--yes", "--tools", "opencode")
				c.edit(m)
				before := testkit.Snapshot(t, m.root)
				got := m.relay("verify", "--json", "--timeout", "3m", "--opencode", toolProgram(t, "opencode", version))
				before.Check(t, m.root)
				var proof verify.Proof
				if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
					t.Fatalf("verify: %v", got)
				}
				login := proof.Logins[0]
				if rows := strings.ReplaceAll(outline(login), " ", ""); rows != c.rows || proof.OK != c.ok {
					t.Errorf("rows are %s with ok %v, want %s", rows, proof.OK, c.rows)
				}
				if len(login.Limits) != len(c.limits) || proof.Proved != (c.ok && c.limits == nil) {
					t.Fatalf("proved is %v with the limits %+v", proof.Proved, login.Limits)
				}
				for i, want := range c.limits {
					if !strings.Contains(login.Limits[i].Cause, want) {
						t.Errorf("want %q in %+v", want, login.Limits[i])
					}
				}
			})
		}
	}
}

func TestVerifyFindsTheHoleInTheFirstReleasesPlugin(t *testing.T) {
	m := newMachine(t, "home")
	m.mustRelay("init", "--yes", "--tools", "opencode")
	const plugin = ".config/opencode/plugins/agent-relay.js"
	config := capture(testkit.Read(t, filepath.Join(m.home, plugin)), `(?s)\nconst relay = (\{.*?\n\});`)
	first := testkit.Read(t, filepath.Join("testdata", "first-plugin.js"))
	m.write(plugin, strings.Replace(first, `{ probe: "", socket: "", allow: [""] }`, config, 1))
	m.write(".config/opencode/opencode.json", `{"permission": {"bash": "ask"}}`)

	got := m.relay("verify", "--timeout", "3m", "--opencode", openCodeProgram(t))
	said := strings.Join(strings.Fields(got.stdout), " ")
	for _, want := range []string{"Not proved", "✗ ran reply with arithmetic", "✗ ran reply with a glob"} {
		if got.exit != 1 || !strings.Contains(said, want) {
			t.Errorf("want %q: %v", want, got)
		}
	}
}
