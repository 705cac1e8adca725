package qwen

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// rightsIn returns what a session may do unasked in an approval mode.
func rightsIn(mode approvalMode, own tool.Layers, launch proc.Launch, extensionMayAnswer bool) api.Rights {
	switch {
	case mode == yoloMode && launch.Getenv("SANDBOX") == "":
		return api.Free
	case mode == yoloMode: // it never asks, and how much its sandbox holds back depends on the profile
		return api.UnknownRights
	case len(launch.Arguments) == 0 || extensionMayAnswer || mayAnswerPrompts(own):
		return api.UnknownRights
	case mode == planMode:
		return api.Confined
	case mode == autoMode: // it sets aside any rule that allows the whole shell
		return api.Judged
	case mode != defaultMode && mode != autoEditMode:
		return api.UnknownRights
	}

	lists := tool.ParseFlags(launch.Arguments).Values("--allowed-tools", "--allowedTools")
	byFlag := slices.ContainsFunc(strings.Split(strings.Join(lists, ","), ","), coversWholeShell)
	if !byFlag && !hasWholeShellIn(own, allowRules, legacyAllowRules) {
		return api.Confined
	}
	// A project's rules count only if Qwen Code trusts it, which a hook is not told.
	certain := byFlag || hasWholeShellIn(withoutProject(own), allowRules, legacyAllowRules)
	if certain && !hasWholeShellIn(own, askRules, denyRules, legacyDenyRules) && launch.Getenv("SANDBOX") == "" {
		return api.Free
	}
	return api.UnknownRights
}

// mayAnswerPrompts reports whether the settings may have a hook that approves commands in the person's place.
func mayAnswerPrompts(all tool.Layers) bool {
	return len(all.Unreadable()) > 0 || len(all.Union("hooks."+beforePrompt)) > 0
}

// hasWholeShellIn reports whether any of these lists has a rule that covers every command.
func hasWholeShellIn(all tool.Layers, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		return slices.ContainsFunc(all.Union(key), func(rule tool.Layer) bool { return coversWholeShell(rule.Str) })
	})
}
