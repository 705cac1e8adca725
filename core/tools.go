package core

import (
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ToolInfo is tool.Info, for callers that have not moved to that name yet.
type ToolInfo = tool.Info

// ToolInfos is tools.Infos, for callers that have not moved to that name yet.
func ToolInfos() []ToolInfo { return tools.Infos() }
