package core

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestFormat1StillOpens(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/format-1.txtar")
	testkit.Must(t, err)
	found := newWorld(t)
	found.write(settingsFile, "{ \"model\": \"opus\" }\n")
	found.write(".claude-work/.claude.json", "{}\n")
	found.write(".config/opencode/plugins/agent-relay.js", "// theirs\n")
	found.write(".config/opencode/plugins/agent-relay.js.off", "off\n")

	for _, jobs := range [][]job{{uninstall}, {setup(tool.Request{Socket: "s"}), uninstall}} {
		w := newWorld(t)
		for _, file := range archive.Files {
			w.write(file.Name, strings.ReplaceAll(string(file.Data), "@HOME@", w.home))
		}
		w.write(settingsFile, testkit.Reformat(t, w.read(settingsFile), nil)) // so that only the saved original can restore it
		if grant := w.status().Grant; len(grant.Tools) != 2 || grant.DirectDelivery || grant.Socket != w.path(".agent-relay-setup/run/relay.sock") {
			t.Errorf("the choices read as %+v", grant)
		}
		for _, j := range jobs {
			w.run(j)
		}
		found.snapshot().Check(t, w.home)
	}
}
