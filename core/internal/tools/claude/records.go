package claude

import (
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/inbox"
)

// RecordFolders implements tool.RecordKeeper.
func (Tool) RecordFolders(env tool.Env) map[string]string {
	folders := map[string]string{}
	for _, login := range tool.StateOf[state](env.State).Logins {
		folders[login] = inbox.Folder(login)
	}
	return folders
}
