package copilot

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// permissions are what the extension knows of its session's permissions.
type permissions struct {
	PID  int    `json:"pid"` // of Copilot
	Mode string `json:"mode"`
	// OtherHooks says that a hook besides ours may allow a command in the person's place.
	OtherHooks bool `json:"otherHooks"`
}

// runRightsHook is the hook that prints a session's rights, or nothing if they are unknown.
func runRightsHook(run tool.HookRun) {
	var p permissions
	if !run.ReadEvent(&p, 1<<10) {
		return
	}
	if process, running := proc.Find(p.PID); running {
		launch := process.Launch()
		sandboxed := sandboxedBy(run.Host, folderOf(run.Host)) != ""
		run.Answer(string(p.rights(launch.Arguments, launch.Getenv(allowAllVariable), sandboxed)))
	}
}

const (
	allowAllMode     = "allow-all"
	allowAllVariable = "COPILOT_ALLOW_ALL"
)

// rights returns what the session may do without asking. allowAll is the value of allowAllVariable.
func (p permissions) rights(arguments []string, allowAll string, sandboxed bool) api.Rights {
	switch {
	case len(arguments) == 0:
		return api.UnknownRights
	case p.Mode == allowAllMode && !sandboxed && !slices.Contains(arguments, "--sandbox"):
		return api.Free
	// The mode stays manual under these flags, and a session can drop them without our seeing it.
	case p.OtherHooks || allowsWholeShell(arguments, allowAll):
		return api.UnknownRights
	case p.Mode == "assisted":
		return api.Judged
	case p.Mode == "manual":
		return api.Confined
	}
	return api.UnknownRights
}

func allowsWholeShell(arguments []string, allowAll string) bool {
	isOff := slices.Contains([]string{"", "false", "0", "no", "off", "n"}, strings.ToLower(strings.TrimSpace(allowAll)))
	allowed := tool.ParseFlags(arguments).Values("--allow-tool")
	return !isOff || slices.Contains(arguments, "--allow-all-tools") || slices.ContainsFunc(allowed, func(list string) bool {
		return slices.ContainsFunc(shellRule().FindAllStringSubmatch(list, -1), func(rule []string) bool { return strings.Trim(rule[1], "*") == "" })
	})
}
