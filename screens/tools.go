package screens

import (
	"strings"

	"agentrelay.invalid/relay/core"
)

// toolInfos is a variable so that tests can draw the screens for a fixed set of tools.
var toolInfos = core.ToolInfos

// titles joins the titles of the tools that pass a test, such as "A, B or C".
func titles(conjunction string, wanted func(core.ToolInfo) bool) string {
	var all []string
	for _, info := range toolInfos() {
		if wanted(info) {
			all = append(all, info.Title)
		}
	}
	return series(conjunction, all)
}

func series(conjunction string, all []string) string {
	if len(all) < 2 {
		return strings.Join(all, "")
	}
	last := len(all) - 1
	return strings.Join(all[:last], ", ") + " " + conjunction + " " + all[last]
}

func anyTool(core.ToolInfo) bool        { return true }
func hasLogins(info core.ToolInfo) bool { return info.MultiLogin }

// toolsIn names the tools that some reports are about, such as "A (2 logins) and B".
func toolsIn(reports []core.Report) string {
	var names []string
	for _, info := range toolInfos() {
		paths := map[string]bool{}
		for _, report := range reports {
			if report.Tool == info.ID {
				paths[report.Path] = true
			}
		}
		if info.MultiLogin && len(paths) > 1 {
			names = append(names, info.Title+" ("+count(len(paths), "login")+")")
		} else if len(paths) > 0 {
			names = append(names, info.Title)
		}
	}
	return series("and", names)
}
