package pi

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// check names the settings that keep the extension from loading, or take the shell away.
func check(env tool.Env, _ tool.Want, folder string, _ tool.Report) []problem.Finding {
	var faults problem.Findings
	user := filepath.Join(folder, "settings.json")
	if entry := excludedBy(tool.LenientJSON.Read(user).Get("extensions").Array(), folder); entry != "" {
		faults.Fault("extension-disabled", user, fmt.Sprintf("%q in extensions turns relay's extension off, so no session joins.", entry),
			"Turn it on with `pi config`.")
	}
	var shellOffIn string
	for _, path := range []string{user, filepath.Join(env.Host.WorkDir, ".pi", "settings.json")} {
		if tools := tool.LenientJSON.Read(path).Get("defaultTools"); tools.IsArray() {
			if hasShell(tools.Array(), shellOffIn == "") {
				shellOffIn = ""
			} else if shellOffIn == "" {
				shellOffIn = path
			}
		}
	}
	if shellOffIn != "" {
		faults.Fault("shell-off", shellOffIn, "defaultTools leaves out bash, so Pi cannot read or answer messages.", `Add "+bash" at the end of that list.`)
	}
	return faults
}

// excludedBy returns the entry that leaves our extension out, if one does. An exact "-path" beats
// an exact "+path", which beats a "!pattern".
func excludedBy(entries []gjson.Result, folder string) (excluding string) {
	paths := []string{extensionName, filepath.Join(folder, extensionName)}
	included := false
	for _, entry := range entries {
		if entry.Str == "" {
			continue
		}
		sign, target := entry.Str[0], strings.TrimPrefix(entry.Str[1:], "./")
		covers := func(path string) bool {
			matched, _ := filepath.Match(strings.TrimPrefix(target, "**/"), path)
			return matched
		}
		switch {
		case sign == '-' && slices.Contains(paths, target):
			return entry.Str
		case sign == '+' && slices.Contains(paths, target):
			included = true
		case sign == '!' && (slices.ContainsFunc(paths, covers) || covers(filepath.Base(extensionName))):
			excluding = entry.Str
		}
	}
	if included {
		return ""
	}
	return excluding
}

// hasShell applies a list of tools: plain names replace the inherited ones, and "+name" and "-name" then change them.
func hasShell(tools []gjson.Result, inherited bool) bool {
	isPlain := func(name gjson.Result) bool { return strings.IndexAny(name.Str, "+-") != 0 }
	has := inherited
	if len(tools) == 0 || slices.ContainsFunc(tools, isPlain) {
		has = slices.ContainsFunc(tools, func(name gjson.Result) bool { return name.Str == "bash" })
	}
	for _, name := range tools {
		has = name.Str == "+bash" || has && name.Str != "-bash"
	}
	return has
}
