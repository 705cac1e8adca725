package verify_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// verifiers returns each tool's Verifier, by the tool's id, for an empty home.
func verifiers(t *testing.T) map[string]verify.Verifier {
	root := t.TempDir()
	h := host.Host{Env: []string{"HOME=" + root}, WorkDir: root, ManagedDir: filepath.Join(root, "managed")}
	all := map[string]verify.Verifier{}
	for _, each := range tools.All {
		if verifiable, ok := each.(verify.Tool); ok {
			id := each.Info().ID
			all[id] = verifiable.Verifier(tool.EnvOf(h, host.FolderOf(h), record.Record{}, id))
		}
	}
	return all
}

// Every output is shown to every tool, so that no tool takes on the wording of another.
func TestTheVerdictOnEachToolsOutput(t *testing.T) {
	const asks, denied, sandboxed = verify.Asks, verify.Denied, verify.Sandboxed
	type byTool = map[string]verify.Verdict
	all := verifiers(t)
	for _, c := range []struct {
		output   string
		always   byTool // a tool that is in neither map gives Failed
		ifFailed byTool // only where the API marks the call as failed
	}{
		{output: ""},
		{output: "sh: probe: Permission denied"},
		{output: "Permission to use Bash has been denied.", ifFailed: byTool{"claude": denied}},

		{output: `Rejected("approval required by policy")`, always: byTool{"codex": asks}},
		{output: `approval: Rejected("outside the sandbox")`, always: byTool{"codex": asks}},
		{output: `Rejected("policy forbids it in the sandbox")`, always: byTool{"codex": denied}},
		{output: "it needs approval"},
		{output: "a sandbox kept this command from the relay's socket", always: byTool{"codex": sandboxed}},
		{output: "bwrap: No permissions to create a namespace", always: byTool{"codex": sandboxed}},
		{output: "sh: bwrap: not found"},

		{output: "Error: no interactive user response is possible", always: byTool{"copilot": asks}},
		{output: "It was denied due to the following rules: shell", always: byTool{"copilot": denied}},
		{output: "denied due to the following rules: no interactive user response", always: byTool{"copilot": asks}},

		{output: "Tool execution denied by policy. It would ask.", ifFailed: byTool{"gemini": asks}},
		{output: "Tool execution denied by policy.", ifFailed: byTool{"gemini": denied}},

		{output: "The user rejected permission to use this tool.", ifFailed: byTool{"opencode": asks, "kilo": asks}},
		{output: "Permission denied: cannot ask the user", ifFailed: byTool{"opencode": asks, "kilo": asks}},
		{output: "The user has specified a rule which prevents this.", ifFailed: byTool{"opencode": denied, "kilo": denied}},
		{output: "Permission denied: shell", ifFailed: byTool{"opencode": denied, "kilo": denied}},

		{output: "Error: Input closed", always: byTool{"qwen": asks}},
		{output: "It is denied by permission rules. Input closed", always: byTool{"qwen": denied}},
		{output: "Matching deny rule: Bash", always: byTool{"qwen": denied}},
		{output: "Command: probe\nOutput: Input closed, deny rule"},
		{output: "Input closed. Command: probe", always: byTool{"qwen": asks}},
	} {
		for id, v := range all {
			want := cmp.Or(c.always[id], verify.Failed)
			if got := verify.Judge(v, &verify.Trial{}, model.Result{Output: c.output}); got != want {
				t.Errorf("%s on %q: got %s, want %s", id, c.output, got, want)
			}
			if id == "claude" { // until its report comes, any failed call counts as a prompt
				want = asks
			}
			want = cmp.Or(c.ifFailed[id], want)
			if got := verify.Judge(v, &verify.Trial{}, model.Result{Output: c.output, Failed: true}); got != want {
				t.Errorf("%s on the failed %q: got %s, want %s", id, c.output, got, want)
			}
		}
	}
}

func TestClaudeCodesReportSaysWhichCallsWereRefused(t *testing.T) {
	const report = `echo '{"type":"result","permission_denials":[{"tool_use_id":"listed"}]}'`
	for _, c := range []struct {
		script string
		result model.Result
		want   verify.Verdict
	}{
		{report, model.Result{ID: "listed"}, verify.Asks},
		{report, model.Result{ID: "listed", Output: "It has been denied."}, verify.Denied},
		{report, model.Result{ID: "other", Failed: true}, verify.Failed},
		{report, model.Result{ID: "other", Failed: true, Output: "It has been denied."}, verify.Failed},
		{`echo '{"type":"result"}'`, model.Result{ID: "listed", Failed: true}, verify.Failed},
		{"exit 1", model.Result{ID: "listed", Failed: true}, verify.Failed},
	} {
		root := t.TempDir()
		trial := &verify.Trial{Scratch: verify.Scratch{Root: root, Home: root, WorkDir: root, Program: filepath.Join(root, "claude")}}
		testkit.Write(t, trial.Program, "#!/bin/sh\n"+c.script+"\n")
		testkit.Must(t, os.Chmod(trial.Program, 0o700))
		claude := verifiers(t)["claude"]
		_ = claude.RunTool(t.Context(), trial) // the verdict must hold after a failed run too
		if got := verify.Judge(claude, trial, c.result); got != c.want {
			t.Errorf("after `%s`, %+v gives %s, want %s", c.script, c.result, got, c.want)
		}
	}
}
