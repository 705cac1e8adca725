package claude

import (
	"slices"

	"agentrelay.invalid/relay/core/api"
)

// Mode is one of Claude Code's permission modes.
type Mode string

// The modes that need more than their name to be classed.
const (
	Bypass Mode = "bypassPermissions"
	Auto   Mode = "auto"
	plan   Mode = "plan"
	manual Mode = "default"

	// UnknownMode is for a session whose signs are missing or disagree.
	UnknownMode Mode = "unknown"
)

// askingModes ask before a command that no rule allows, or refuse it.
var askingModes = []Mode{manual, "manual", "acceptEdits", "dontAsk"}

// StartingMode returns the mode in which the session began. For one that was resumed, earlier is
// the mode in which its conversation was left.
func (s sessionSettings) StartingMode(earlier Mode) Mode {
	all := s.applied()
	agent := all.strongest("agent")
	byDefault := all.defaultMode()
	for _, mode := range []Mode{s.flags.mode(), byDefault} {
		switch {
		case mode == "" && (s.flags.Has("--agent") || agent.Exists() || s.hasUnknownSettings()): // these can name a mode
			return UnknownMode
		case mode == "", mode == Bypass && all.disablesBypass():
		case mode == Auto && all.disablesAutoMode():
			return manual
		default:
			return mode
		}
	}
	switch {
	case earlier != "" && earlier != Bypass: // a resume brings back every other mode
		return earlier
	case all.disablesAutoMode():
		return manual
	}
	return Auto
}

// defaultMode returns the mode that the settings ask for, or "". A project cannot choose to bypass.
func (all layers) defaultMode() Mode {
	const key = "permissions.defaultMode"
	mode := Mode(all.strongest(key).Str)
	if mode == Bypass && Mode(all.withoutProject().strongest(key).Str) != Bypass {
		return manual
	}
	return mode
}

func (all layers) disablesBypass() bool {
	return all.strongest("permissions.disableBypassPermissionsMode").Str == "disable"
}

// CanBypass reports whether the session was started so that Shift+Tab offers bypassPermissions.
func (s sessionSettings) CanBypass() bool {
	return s.StartingMode("") == Bypass || s.flags.Has("--allow-dangerously-skip-permissions") && !s.applied().disablesBypass()
}

// Bypasses reports whether the session skips its prompts in a mode. Plan mode does, where the
// session can bypass at all.
func (s sessionSettings) Bypasses(mode Mode) bool {
	return mode == Bypass || mode == plan && s.CanBypass()
}

// Rights returns the class of the session in a mode.
func (s sessionSettings) Rights(mode Mode) api.Rights {
	all := s.applied()
	ruling := all.ruling()
	autoInPlan := !all.withoutProject().strongest("useAutoModeDuringPlan").IsFalse()
	sandboxed := all.strongest("sandbox.enabled").IsTrue()
	mayLeaveSandbox := !all.strongest("sandbox.allowUnsandboxedCommands").IsFalse()
	switch {
	case s.Bypasses(mode) && (ruling.stops(anyCommand) || sandboxed && !mayLeaveSandbox): // only its commands are confined
		return api.UnknownRights
	case s.Bypasses(mode):
		return api.Free
	case mode == Auto, mode == plan && autoInPlan && !all.disablesAutoMode():
		return api.Judged // auto mode suspends a rule for the whole shell
	case mode != plan && !slices.Contains(askingModes, mode), s.hasUnknownSettings():
		return api.UnknownRights
	case !ruling.covers(allow, anyCommand), ruling.stops(anyCommand):
		if s.mayApproveByHook() {
			return api.UnknownRights
		}
		return api.Confined
	case sandboxed, mode == plan: // whether the rule reaches past these has not been measured
		return api.UnknownRights
	}
	return api.Free
}

// mayApproveByHook reports whether a hook that is not ours can allow a command in the person's place.
func (s sessionSettings) mayApproveByHook() bool {
	_, found := s.applied().otherHook("", s.login, beforeTool, beforePrompt)
	return found || s.flags.loadPlugins()
}

// StartsInBypass returns the file that starts a login's sessions in bypassPermissions, or "".
func (c *Checker) StartsInBypass(settingsPath string, userSettings []byte) string {
	all, _ := c.layersOf(settingsPath, userSettings)
	if all.defaultMode() != Bypass || all.disablesBypass() {
		return ""
	}
	return all.strongest("permissions.defaultMode").Path
}
