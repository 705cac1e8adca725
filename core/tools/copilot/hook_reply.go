package copilot

import (
	"os"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/tools/tool"
)

const allowAnswer = `{"behavior":"allow"}` + "\n"

// runReplyHook is the permissionRequest hook, given the way to read Copilot's arguments. It is a
// security boundary: whatever it is not sure of gets no answer, which leaves the decision to Copilot.
func runReplyHook(run tool.HookRun, copilotArguments func() []string) {
	var request struct {
		Tool  string         `json:"toolName"`
		Input map[string]any `json:"toolInput"`
	}
	if !run.ReadEvent(&request, grant.MaxEvent) {
		return
	}
	written, err := grant.ParseHookArguments(run.Args)
	if err != nil {
		return
	}
	// Sessions are handed full paths, also where the hooks file has ~/.
	speller := grant.Speller{Probe: run.Host.Abs(written.Probe), Socket: run.Host.Abs(written.Socket)}
	command, _ := request.Input["command"].(string)
	// A request to leave the sandbox has a further key.
	asksOnlyToRun := request.Tool == "bash" && len(request.Input) == 1
	if !asksOnlyToRun || grant.Judge(speller, command) != grant.Literal {
		return
	}
	if !mayDeny(copilotArguments(), speller.Probe) && earlierHook(loadedFrom(run.Host)) == "" {
		run.Answer(allowAnswer)
	}
}

// loadedFrom returns the folder whose hooks Copilot is running, which --config-dir may have chosen.
func loadedFrom(h host.Host) string {
	if hooks := h.PathFrom("COPILOT_HOOK_DIR"); hooks != "" {
		return filepath.Dir(hooks)
	}
	return folderOf(h)
}

// shellRule finds each rule for the shell in a list of them, with the program that it names.
var shellRule = lazy.Regexp(`(?i)(?:^|,)\s*shell\b\s*(?:\(\s*([^\s:)]*))?`)

// mayDeny reports whether a --deny-tool rule could cover the probe. A hook's allow would beat that
// rule, so Copilot is left to match it. Arguments that could not be read may hold any rule.
func mayDeny(copilotArguments []string, probe string) bool {
	for _, list := range tool.ParseFlags(copilotArguments).Values("--deny-tool") {
		for _, rule := range shellRule().FindAllStringSubmatch(list, -1) {
			if program := rule[1]; program == "" || strings.Contains(program, "*") || strings.Contains(list, filepath.Base(probe)) {
				return true
			}
		}
	}
	return len(copilotArguments) == 0
}

// earlierHook returns a file of the person's whose permissionRequest hook ours would overrule, or
// the hooks folder if that cannot be told. Of several answers the last decides, except that a
// policy hook's deny is final. Copilot starts with the files directly in this folder, from the last
// name to the first. Its subfolders, settings, projects and plugins all come later.
func earlierHook(folder string) (path string) {
	ours := filepath.Join(folder, hooksFile.Name)
	entries, err := os.ReadDir(filepath.Dir(ours))
	if err != nil {
		return filepath.Dir(ours)
	}
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(ours), entry.Name())
		if path <= ours || filepath.Ext(path) != ".json" {
			continue
		}
		if hooks := settingsFormat.Read(path); hooks.Err != nil || strings.Contains(strings.ToLower(hooks.Raw), `"permissionrequest"`) {
			return path
		}
	}
	return ""
}
