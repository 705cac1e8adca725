package claude

import (
	"slices"

	"agentrelay.invalid/relay/core/api"
)

// permissionMode is one of Claude Code's permission modes.
type permissionMode string

// The modes that get special treatment when rights are worked out.
const (
	bypassMode permissionMode = "bypassPermissions"
	autoMode   permissionMode = "auto"
	planMode   permissionMode = "plan"
	manualMode permissionMode = "default"

	// unknownMode is for a session whose mode cannot be seen, or whose sources for it disagree.
	unknownMode permissionMode = "unknown"
)

// askingModes ask before a command that no rule allows, or refuse it.
var askingModes = []permissionMode{manualMode, "manual", "acceptEdits", "dontAsk"}

// startingMode returns the mode in which the session began. For one that was resumed, earlier is
// the mode in which its conversation was left.
func (s sessionSettings) startingMode(earlier permissionMode) permissionMode {
	all := s.applied()
	agent := all.strongest("agent")
	byDefault := all.defaultMode()
	for _, mode := range []permissionMode{s.flags.mode(), byDefault} {
		switch {
		case mode == "" && (s.flags.Has("--agent") || agent.Exists() || s.hasUnknownSettings()): // these can name a mode
			return unknownMode
		case mode == "", mode == bypassMode && all.disablesBypass():
		case mode == autoMode && all.disablesAutoMode():
			return manualMode
		default:
			return mode
		}
	}
	switch {
	case earlier != "" && earlier != bypassMode: // a resume brings back every other mode
		return earlier
	case all.disablesAutoMode():
		return manualMode
	}
	return autoMode
}

// defaultMode returns the mode that the settings ask for, or "". A project cannot choose to bypass.
func (all layers) defaultMode() permissionMode {
	const key = "permissions.defaultMode"
	mode := permissionMode(all.strongest(key).Str)
	if mode == bypassMode && permissionMode(all.withoutProject().strongest(key).Str) != bypassMode {
		return manualMode
	}
	return mode
}

func (all layers) disablesBypass() bool {
	return all.strongest("permissions.disableBypassPermissionsMode").Str == "disable"
}

// canBypass reports whether the session was started so that Shift+Tab offers bypassPermissions.
func (s sessionSettings) canBypass() bool {
	return s.startingMode("") == bypassMode || s.flags.Has("--allow-dangerously-skip-permissions") && !s.applied().disablesBypass()
}

// bypasses reports whether the session skips its prompts in a mode. Plan mode does, where the
// session can bypass at all.
func (s sessionSettings) bypasses(mode permissionMode) bool {
	return mode == bypassMode || mode == planMode && s.canBypass()
}

// rights returns what the session may do without asking in a mode.
func (s sessionSettings) rights(mode permissionMode) api.Rights {
	all := s.applied()
	ruling := all.withEffectiveRules()
	autoInPlan := !all.withoutProject().strongest("useAutoModeDuringPlan").IsFalse()
	sandboxed := all.strongest("sandbox.enabled").IsTrue()
	mayLeaveSandbox := !all.strongest("sandbox.allowUnsandboxedCommands").IsFalse()
	switch {
	case s.bypasses(mode) && (ruling.stops(anyCommand) || sandboxed && !mayLeaveSandbox): // only its commands are confined
		return api.UnknownRights
	case s.bypasses(mode):
		return api.Free
	case mode == autoMode, mode == planMode && autoInPlan && !all.disablesAutoMode():
		return api.Judged // auto mode suspends a rule for the whole shell
	case mode != planMode && !slices.Contains(askingModes, mode), s.hasUnknownSettings():
		return api.UnknownRights
	case !ruling.covers(allow, anyCommand), ruling.stops(anyCommand):
		if s.mayApproveByHook() {
			return api.UnknownRights
		}
		return api.Confined
	case sandboxed, mode == planMode: // whether the rule reaches past these has not been measured
		return api.UnknownRights
	}
	return api.Free
}

// mayApproveByHook reports whether a hook that is not ours can allow a command in the person's place.
func (s sessionSettings) mayApproveByHook() bool {
	_, found := s.applied().otherHook("", s.login, beforeTool, beforePrompt)
	return found || s.flags.loadPlugins()
}

// startsInBypass returns the file that starts a login's sessions in bypassPermissions, or "".
func (c *Checker) startsInBypass(settingsPath string, userSettings []byte) string {
	all, _ := c.layersOf(settingsPath, userSettings)
	if all.defaultMode() != bypassMode || all.disablesBypass() {
		return ""
	}
	return all.strongest("permissions.defaultMode").Path
}
