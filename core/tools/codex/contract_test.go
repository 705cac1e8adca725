package codex_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID: codex.ID,
		Prepare: func(h *tooltest.Home) {
			h.Write(".codex/config.toml", "# Mine.\nmodel = \"gpt-5.5\"\n")
			h.Write(".codex/rules/default.rules", "prefix_rule(pattern=[\"make\"], decision=\"allow\")\n")
		},
		StartSession: func(h *tooltest.Home) tooltest.Window {
			daemon := startDaemon(h.T, filepath.Join(h.Dir, ".codex"))
			window := daemon.OpenWindow()
			show := func(id string) <-chan string {
				daemon.Load(window, id, `{"cwd":"/src/api","status":{"type":"idle"}}`)
				return daemon.Turns(id)
			}
			fail := func(id, reason string) {
				h.Write("rollout", fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":{"type":"task_complete","error":{"message":%q}}}`+"\n",
					time.Now().Format(time.RFC3339Nano), reason))
				daemon.Describe(id, fmt.Sprintf(`{"cwd":"/src/api","path":%q,"status":{"type":"systemError"}}`, h.Dir+"/rollout"))
			}
			var rollout string
			record := func(row string) func(string) {
				return func(id string) {
					rollout += row + "\n"
					h.Write("rollout", rollout)
					daemon.Describe(id, fmt.Sprintf(`{"cwd":"/src/api","path":%q,"status":{"type":"idle"}}`, h.Dir+"/rollout"))
				}
			}
			change := func(settings string) func(string) {
				return record(`{"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":{` + settings + `}}}`)
			}
			const sandboxed = `"permission_profile":{"type":"managed","file_system":{"type":"restricted"}}`
			allowBash := func(string) { h.Write(".codex/rules/shell.rules", `prefix_rule(["bash"])`) }
			modes := []tooltest.Mode{
				{Name: "before the first prompt", Enter: func(string) {}, Rights: api.Confined},
				{Name: "Full Access", Enter: record(`{"type":"turn_context","payload":{"approval_policy":"never","permission_profile":{"type":"disabled"}}}`), Rights: api.Free},
				{Name: "Approve for me", Enter: change(`"approval_policy":"on-request","approvals_reviewer":"auto_review",` + sandboxed), Rights: api.Judged},
				{Name: "another program's sandbox", Enter: change(`"approval_policy":"never","permission_profile":{"type":"external"}`)},
				{Name: "Ask for approval", Enter: change(`"approval_policy":{"granular":{}},"approvals_reviewer":"user",` + sandboxed), Rights: api.Confined},
				{Name: "a rule that allows bash", Enter: allowBash},
			}
			return tooltest.Window{Show: show, Fail: fail, Close: window.Close, Modes: modes}
		},
	})
}
