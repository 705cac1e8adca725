package qwen

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
)

// rightsIn returns what a session may do unasked in an approval mode.
func rightsIn(mode string, own settings, launch proc.Launch, extensionMayAnswer bool) api.Rights {
	switch {
	case mode == yoloMode && launch.Getenv("SANDBOX") == "":
		return api.Free
	case mode == yoloMode: // it never asks, and how much its sandbox holds back depends on the profile
		return api.UnknownRights
	case len(launch.Arguments) == 0 || extensionMayAnswer || slices.ContainsFunc(own, settingsFile.mayAnswerPrompts):
		return api.UnknownRights
	case mode == planMode:
		return api.Confined
	case mode == autoMode: // it sets aside any rule that allows the whole shell
		return api.Judged
	case mode != defaultMode && mode != autoEditMode:
		return api.UnknownRights
	}

	byFlag := slices.ContainsFunc(allowedByFlag(launch.Arguments), coversWholeShell)
	if !byFlag && !own.haveWholeShellIn(allowRules, legacyAllowRules) {
		return api.Confined
	}
	// A project's rules count only if Qwen Code trusts it, which a hook is not told.
	certain := byFlag || own.only(systemDefaults, user, system).haveWholeShellIn(allowRules, legacyAllowRules)
	if certain && !own.haveWholeShellIn(askRules, denyRules, legacyDenyRules) && launch.Getenv("SANDBOX") == "" {
		return api.Free
	}
	return api.UnknownRights
}

// mayAnswerPrompts reports whether the file may have a hook that approves commands in the person's place.
func (f settingsFile) mayAnswerPrompts() bool {
	return f.err != nil || len(gjson.GetBytes(f.text, "hooks."+beforePrompt).Array()) > 0
}

func (all settings) haveWholeShellIn(keys ...string) bool {
	return slices.ContainsFunc(all, func(file settingsFile) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.ContainsFunc(file.list(key), coversWholeShell) })
	})
}

// allowedByFlag returns the rules of --allowed-tools, which takes every argument up to the next flag.
func allowedByFlag(arguments []string) (rules []string) {
	allowing := false
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "-") {
			var flag string
			flag, argument, _ = strings.Cut(argument, "=")
			allowing = flag == "--allowed-tools" || flag == "--allowedTools"
		}
		if allowing {
			rules = append(rules, strings.Split(argument, ",")...)
		}
	}
	return rules
}
