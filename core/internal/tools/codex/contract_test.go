package codex_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/tools/codex"
	"agentrelay.invalid/relay/core/internal/tools/codex/threads/threadstest"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID: codex.ID,
		Prepare: func(h *tooltest.Home) {
			h.Write(".codex/config.toml", "# Mine.\nmodel = \"gpt-5.5\"\n")
			h.Write(".codex/rules/default.rules", "prefix_rule(pattern=[\"make\"], decision=\"allow\")\n")
		},
		StartSession: func(h *tooltest.Home) tooltest.Window {
			daemon := threadstest.Start(h.T, filepath.Join(h.Dir, ".codex"))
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
			return tooltest.Window{Show: show, Fail: fail, Close: window.Close}
		},
	})
}
