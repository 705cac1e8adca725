package screens

import (
	"strings"

	"agentrelay.invalid/relay/core"
)

// titles joins the titles of the tools that pass a test, such as "A, B or C".
func titles(conjunction string, wanted func(core.ToolInfo) bool) string {
	var all []string
	for _, info := range core.ToolInfos() {
		if wanted(info) {
			all = append(all, info.Title)
		}
	}
	if len(all) < 2 {
		return strings.Join(all, "")
	}
	last := len(all) - 1
	return strings.Join(all[:last], ", ") + " " + conjunction + " " + all[last]
}

func anyTool(core.ToolInfo) bool        { return true }
func proves(info core.ToolInfo) bool    { return info.Proves }
func hasLogins(info core.ToolInfo) bool { return info.MultiLogin }
