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
	sources := s.applied()
	_, agent := sources.decide("agent")
	byDefault := sources.defaultMode()
	for _, mode := range []Mode{s.flags.mode(), byDefault} {
		switch {
		case mode == "" && (s.flags.has("--agent") || agent != nil || s.hasUnknownSettings()): // these can name a mode
			return UnknownMode
		case mode == "", mode == Bypass && sources.disablesBypass():
		case mode == Auto && sources.disablesAutoMode():
			return manual
		default:
			return mode
		}
	}
	switch {
	case earlier != "" && earlier != Bypass: // a resume brings back every other mode
		return earlier
	case sources.disablesAutoMode():
		return manual
	}
	return Auto
}

// defaultMode returns the mode that the settings ask for, or "". A project cannot choose to bypass.
func (st stack) defaultMode() Mode {
	file, value := st.decide("permissions.defaultMode")
	mode, _ := value.(string)
	if _, own := st.only(managed, flag, user).decide("permissions.defaultMode"); file.scope == project && Mode(mode) == Bypass && own != value {
		return manual
	}
	return Mode(mode)
}

func (st stack) disablesBypass() bool {
	_, value := st.decide("permissions.disableBypassPermissionsMode")
	return value == "disable"
}

// CanBypass reports whether the session was started so that Shift+Tab offers bypassPermissions.
func (s sessionSettings) CanBypass() bool {
	return s.StartingMode("") == Bypass || s.flags.has("--allow-dangerously-skip-permissions") && !s.applied().disablesBypass()
}

// Bypasses reports whether the session skips its prompts in a mode. Plan mode does, where the
// session can bypass at all.
func (s sessionSettings) Bypasses(mode Mode) bool {
	return mode == Bypass || mode == plan && s.CanBypass()
}

// Rights returns the class of the session in a mode.
func (s sessionSettings) Rights(mode Mode) api.Rights {
	sources := s.applied()
	ruling := sources.ruling()
	_, autoInPlan := sources.only(managed, flag, user).decide("useAutoModeDuringPlan")
	_, sandboxed := sources.isOn("sandbox.enabled")
	_, mayLeaveSandbox := sources.decide("sandbox.allowUnsandboxedCommands")
	switch {
	case s.Bypasses(mode) && (ruling.stops(anyCommand) || sandboxed && mayLeaveSandbox == false): // only its commands are confined
		return api.UnknownRights
	case s.Bypasses(mode):
		return api.Free
	case mode == Auto, mode == plan && autoInPlan != false && !sources.disablesAutoMode():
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
	sources := s.applied()
	return s.flags.loadPlugins() || sources.otherHook("", s.login, "PreToolUse") != nil || sources.otherHook("", s.login, "PermissionRequest") != nil
}

// StartsInBypass returns the file that starts a login's sessions in bypassPermissions, or "".
func (c *Checker) StartsInBypass(settingsPath string, userSettings []byte) string {
	sources, _ := c.stack(settingsPath, userSettings)
	if sources.defaultMode() != Bypass || sources.disablesBypass() {
		return ""
	}
	file, _ := sources.decide("permissions.defaultMode")
	return file.path
}
