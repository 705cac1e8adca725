package copilot

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"agentrelay.invalid/relay/core/internal/guard"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	verbReplyHook = "copilot-reply-hook"
	allow         = `{"behavior":"allow"}` + "\n"
)

var _ tool.HookRunner = Tool{}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){verbReplyHook: func(run tool.HookRun) {
		answer(run, peer.Starter(os.Getpid()).Launch().Arguments)
	}}
}

// answer is the permissionRequest hook, given the arguments that Copilot was started with. It is a
// security boundary: whatever it is not sure of gets no answer, which leaves the decision to Copilot.
func answer(run tool.HookRun, copilotArguments []string) {
	var request struct {
		Tool  string         `json:"toolName"`
		Input map[string]any `json:"toolInput"`
	}
	if !run.ReadEvent(&request, guard.MaxEvent) {
		return
	}
	written, err := guard.ParseArguments(run.Args)
	if err != nil {
		return
	}
	// Sessions are handed full paths, also where the hooks file has ~/.
	speller := spell.Speller{Probe: run.Host.Abs(written.Probe), Socket: run.Host.Abs(written.Socket)}
	command, _ := request.Input["command"].(string)
	asksOnlyToRun := request.Tool == "bash" && len(request.Input) == 1
	if asksOnlyToRun && guard.Judge(speller, command) == guard.Literal && !mayDeny(copilotArguments, speller.Probe) {
		run.Answer(allow)
	}
}

// shellRule finds each rule for the shell in a list of them, with the program that it names.
var shellRule = regexp.MustCompile(`(?i)(?:^|,)\s*shell\b\s*(?:\(\s*([^\s:)]*))?`)

// mayDeny reports whether a --deny-tool rule could cover the probe. A hook's allow would beat that
// rule, so Copilot is left to match it. Arguments that could not be read may hold any rule.
func mayDeny(copilotArguments []string, probe string) bool {
	for _, list := range deniedTools(copilotArguments) {
		for _, rule := range shellRule.FindAllStringSubmatch(list, -1) {
			if program := rule[1]; program == "" || strings.Contains(program, "*") || strings.Contains(list, filepath.Base(probe)) {
				return true
			}
		}
	}
	return len(copilotArguments) == 0
}

// deniedTools returns the values of --deny-tool, which takes every argument up to the next flag.
func deniedTools(arguments []string) (lists []string) {
	denying := false
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "-") {
			var flag string
			flag, argument, _ = strings.Cut(argument, "=")
			denying = flag == "--deny-tool"
		}
		if denying {
			lists = append(lists, argument)
		}
	}
	return lists
}
