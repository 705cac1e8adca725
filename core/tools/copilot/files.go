package copilot

import (
	"encoding/json"
	"fmt"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
)

var extension = ownfile.Extension("extensions/agent-relay/extension.mjs", "Copilot CLI", assets.CopilotHeader, assets.CopilotExtension)

const hooksHeader = "{\n  \"description\": \"Agent Relay for Copilot CLI."

// hooksFile is named to sort last, so that the person's own hooks run later and overrule ours. See earlierHook.
var hooksFile = ownfile.File{
	Name: "hooks/zz-agent-relay.json", Noun: "hooks file", Code: "hooks-file", Header: hooksHeader,
	Note: "the hook that allows relay's commands",
	Text: func(s grant.Speller) []byte {
		command, _ := json.Marshal(s.PermissionHook(verbReplyHook)) // a string always encodes
		return fmt.Appendf(nil, `%s Written by relay init; relay disable copilot removes it.",
  "version": 1,
  "hooks": {
    "permissionRequest": [{ "type": "command", "matcher": "bash", "bash": %s }]
  }
}
`, hooksHeader, command)
	},
}
