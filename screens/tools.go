package screens

import (
	"fmt"

	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// fewTools is how many tools a screen of 80x24 can describe in full. With more, it is briefer.
const fewTools = 5

// toolInfos is a variable so that tests can draw the screens for a fixed set of tools.
var toolInfos = tools.Infos

// toolTitles lists the titles of the tools that pass a test.
func toolTitles(wanted func(tool.Info) bool) (all []string) {
	for _, info := range toolInfos() {
		if wanted(info) {
			all = append(all, info.Title)
		}
	}
	return all
}

// namesInOneRow ends a sentence with as many names as fit in a row of an 80-column terminal, and
// counts the rest.
func namesInOneRow(opening, conjunction string, names []string) string {
	const width = 80 - 2*margin
	sentence := opening + joinWords(conjunction, names) + "."
	for n := len(names) - 1; n > 0 && shownWidth(sentence) > width; n-- {
		sentence = opening + joinWords(conjunction, append(names[:n:n], fmt.Sprint(len(names)-n, " more"))) + "."
	}
	return sentence
}

// hasLogins reports whether a tool can have several logins.
func hasLogins(info tool.Info) bool { return info.MultiLogin }

// toolsIn names the tools that some reports are about, such as "A (2 logins) and B".
func toolsIn(reports []tool.Report) string {
	var names []string
	for _, info := range toolInfos() {
		paths := map[string]bool{}
		for _, report := range reports {
			if report.Tool == info.ID {
				paths[report.Path] = true
			}
		}
		if info.MultiLogin && len(paths) > 1 {
			names = append(names, info.Title+" ("+plural(len(paths), "login")+")")
		} else if len(paths) > 0 {
			names = append(names, info.Title)
		}
	}
	return joinWords("and", names)
}
