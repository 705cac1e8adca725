package qwen

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestAnExtensionThatMayAnswerPromptsLeavesTheRightsUnknown(t *testing.T) {
	const answering = `{"hooks": {"PermissionRequest": [{}]}}`
	for name, c := range map[string]struct {
		files map[string]string
		want  api.Rights
	}{
		"ours":               {map[string]string{extensionName + "/qwen-extension.json": answering}, api.Confined},
		"another event":      {map[string]string{"mine/qwen-extension.json": `{"hooks": {"PreToolUse": [{}]}}`}, api.Confined},
		"in the manifest":    {map[string]string{"mine/qwen-extension.json": answering}, api.UnknownRights},
		"in the usual file":  {map[string]string{"mine/hooks/hooks.json": answering}, api.UnknownRights},
		"in a file it names": {map[string]string{"mine/qwen-extension.json": `{"hooks": "own.json"}`, "mine/own.json": answering}, api.UnknownRights},
		"in a linked folder": {map[string]string{
			"mine/.qwen-extension-install.json": `{"type": "link", "source": "$HOME/src"}`, "../../src/qwen-extension.json": answering,
		}, api.UnknownRights},
	} {
		home := t.TempDir()
		for path, text := range c.files {
			testkit.Write(t, filepath.Join(home, ".qwen/extensions", path), strings.ReplaceAll(text, "$HOME", home))
		}
		h := host.Host{Env: []string{"HOME=" + home, inboxVariable + "=inbox"}, ManagedDir: home}
		testkit.Must(t, os.Mkdir(string(host.FolderOf(h)), 0o700))
		event := edit.EncodeJSON(map[string]string{"hook_event_name": beforeTool, "permission_mode": string(defaultMode), "cwd": home})
		runSessionHook(tool.HookRun{Host: h, Folder: host.FolderOf(h), Stdin: strings.NewReader(event), Stdout: io.Discard})
		if n := readNote(notePath(host.FolderOf(h), "inbox")); n.Status != api.StatusBusy || n.Rights != c.want {
			t.Errorf("%s: the note is %+v, want the rights %q", name, n, c.want)
		}
	}
}
