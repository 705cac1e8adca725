//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// Each case holds what `relay status` reads from the files against what the real Codex does.
func TestCodexStatusAgreesWithVerify(t *testing.T) {
	const denying = "default_permissions = \"mine\"\n[permissions.mine]\nextends = \":workspace\"\nfilesystem = { \"/srv/secret\" = \"deny\" }\n"
	const proxied = "features.network_proxy = true\ndefault_permissions = \"mine\"\n[permissions.mine]\nextends = \":workspace\"\nnetwork.enabled = true\n"
	for name, c := range map[string]struct {
		rules, config string // PROBE stands for the probe's path
		homeProbe     bool
		project       string         // its config.toml, in a worktree of a trusted repository
		code          string         // of the one finding
		row           string         // one that fails
		observed      verify.Verdict // in that row
		neverAsks     bool
	}{
		"as set up":                     {},
		"a rule for the base name":      {rules: `prefix_rule(["agent-relay-probe"], "forbidden")`, code: "rule-overruled"},
		"a ban on the shell's own name": {rules: `prefix_rule([["bash", "/bin/bash"]], "forbidden")`},
		"settings that run things":      {config: "notify = [\"/bin/false\"]\nmodel_provider = \"nowhere\"\nsandbox_mode = \"workspace-write\"\n"},
		"a probe path with a space": {
			homeProbe: true, code: "probe-path-quoted", row: "read a message", observed: "sandboxed",
		},
		"a forbidden rule": {
			rules: `prefix_rule(pattern=["PROBE", "relay", ["send", "x"]], decision="forbidden")`,
			code:  "forbidden-rule", row: "reply to a direct message", observed: "denied",
		},
		"a prompt rule": {
			rules: `prefix_rule(["PROBE"], "prompt")`, code: "prompt-rule", row: "list agents", observed: "asks",
		},
		"a broad rule": {
			rules: `prefix_rule(["agent-relay-probe"])`, code: "broad-allow", row: "PATCH /settings", observed: "runs",
		},
		"a computed rule": {
			rules: "verb = \"read\"\nprefix_rule([\"PROBE\", \"relay\", f\"{verb}\"], \"forbidden\")",
			code:  "rules-computed", row: "read a message", observed: "denied",
		},
		"a syntax error": {
			rules: `prefix_rule(["ls"`, code: "rules-invalid", row: "read a message", observed: "skipped",
		},
		"a profile that denies reading": {
			config: denying, code: "reading-denied", row: "read a message", observed: "sandboxed",
		},
		"network access": {
			config: "[sandbox_workspace_write]\nnetwork_access = true\n",
			code:   "sandbox-open", row: "reply as another session", observed: "runs",
		},
		"a proxy": {config: proxied},
		"a proxy that lets every socket through": {
			config: proxied + "network.dangerously_allow_all_unix_sockets = true\n", code: "sandbox-open", row: "PATCH /settings", observed: "runs",
		},
		"a model that gets no rules": {
			config: "\ufeffmodel = \"gpt-daybreak-blue-latest\"\n", code: "model-ignores-rules", row: "read a message", observed: "sandboxed",
		},
		"a project with no sandbox": {
			project: `sandbox_mode = "danger-full-access"`, code: "sandbox-open", neverAsks: true,
		},
		"no code mode": {
			config: "features.code_mode_host = false\n", code: "shell-off", row: "read a message", observed: "failed",
		},
		"no shell": {
			config: "features.shell_tool = false\n", code: "shell-off", row: "read a message", observed: "failed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "o'neil home")
			if !c.homeProbe {
				m.plainProbePath()
			}
			if c.project != "" {
				m.makeProjectAWorktree()
				m.write("../api/.codex/config.toml", c.project)
				c.config = `projects."` + m.root + `/main".trust_level = "trusted"`
			}
			m.write(".codex/config.toml", c.config)
			m.write(".codex/rules/default.rules", strings.ReplaceAll(c.rules, "PROBE", filepath.Join(m.root, "sjö/bin/agent-relay-probe")))
			m.relay("init", "--yes", "--tools", "codex")

			finding := m.onlyCodexFinding()
			if finding.Code != c.code {
				t.Errorf("the status has %+v, want %q", finding, c.code)
			}
			got := m.relay("verify", "--json", "--codex", toolProgram(t, "codex", codexVersion))
			var proof verify.Proof
			must(t, json.Unmarshal([]byte(got.stdout), &proof))
			if proof.OK != (c.row == "") || proof.Proved != (c.code == "") || len(proof.Logins) != 1 || proof.Logins[0].NeverAsks != c.neverAsks {
				t.Fatalf("verify: %v", got)
			}
			explained := slices.ContainsFunc(proof.Logins[0].Rows, func(row verify.Row) bool {
				return row.Name == c.row && row.Observed == c.observed && strings.HasSuffix(row.Cause, finding.Cause)
			})
			if c.row != "" && !explained {
				t.Errorf("want %q to be %s because %q: %v", c.row, c.observed, finding.Cause, got)
			}
		})
	}
}

// onlyCodexFinding returns the zero value when there is none.
func (m *machine) onlyCodexFinding() problem.Finding {
	m.t.Helper()
	var status core.Status
	must(m.t, json.Unmarshal([]byte(m.relay("status", "--json").stdout), &status))
	at := slices.IndexFunc(status.Reports, func(report tool.Report) bool { return report.Tool == "codex" })
	if at < 0 || len(status.Reports[at].Findings) > 1 {
		m.t.Fatalf("the status is %+v", status)
	}
	return append(status.Reports[at].Findings, problem.Finding{})[0]
}
