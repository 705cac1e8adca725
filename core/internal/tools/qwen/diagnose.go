package qwen

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

// diagnose returns what would defeat the setup, for a session in the host's working folder.
func diagnose(h host.Host, s spell.Speller, folder string, installed ownfile.Copy) []finding.Finding {
	findings := guardFaults(h, s, folder, installed)
	findings = append(findings, tool.RulesWithheld(title, s)...)
	own := loadSettings(h, folder)
	if off, path := own.setting("disableAllHooks"); off.Bool() && len(findings) == 0 {
		findings.Fault("hooks-disabled", path, "disableAllHooks is on in this project, so its sessions get no messages"+unguarded,
			"Remove that setting, or run `relay disable qwen`.")
	}
	if closed := own.inboxObstacle(); closed.Cause != "" {
		findings.Fault("inbox-closed", "", "Messages do not reach a session: "+closed.Cause+".", closed.Fix)
	}
	return findings
}

const unguarded = ", and relay's rules would run a $(…) or a redirection unasked."

// guardFaults returns what keeps the guard from running, whichever project the person is in.
func guardFaults(h host.Host, s spell.Speller, folder string, installed ownfile.Copy) (faults finding.List) {
	add := func(code, path, cause, fix string) {
		faults.Fault(code, path, cause+unguarded, fix+" Until then, `relay init --yes` takes the rules out.")
	}
	if installed.Author == ownfile.Person && !hasGuard(h, s, installed.Text) {
		add("guard-missing", installed.Path, "The extension no longer has its guard hook", ownfile.RestoreOurs)
	}
	if disablesExtension(folder) {
		add("extension-disabled", installed.Path, "The extension is disabled, in some projects or all",
			"Run `qwen extensions enable "+extensionName+"`, then `relay init --yes`.")
	}
	if off, path := loadSettings(h, folder).only(systemDefaults, user, system).setting("disableAllHooks"); off.Bool() {
		add("hooks-disabled", path, "disableAllHooks is on, so sessions get no messages", "Remove that setting, then run `relay init --yes`.")
	}
	return faults
}

// disablesExtension reads the file that `qwen extensions disable` writes.
func disablesExtension(folder string) bool {
	state, _ := readJSON(filepath.Join(folder, "extension-store", "state.json")) // Qwen Code starts afresh without it
	policy := gjson.GetBytes(state, `extensions.@values.#(name=="`+extensionName+`")`)
	marks := slices.Concat(policy.Get("defaultActivation").Array(), policy.Get("workspaceOverrides.@values").Array(), policy.Get("legacyPathRules").Array())
	return slices.ContainsFunc(marks, func(mark gjson.Result) bool { return mark.Str == "disabled" || strings.HasPrefix(mark.Str, "!") })
}

// hasGuard reports whether a manifest holds our guard hook, as setup writes it with or without portable paths.
func hasGuard(h host.Host, s spell.Speller, text []byte) bool {
	var e struct {
		Name  string
		Hooks map[string][]any // so that a key which the person added, such as "async", is a difference
	}
	if json.Unmarshal(text, &e) != nil || e.Name != extensionName {
		return false
	}
	portable := s
	portable.Home = h.Home()
	return slices.ContainsFunc(e.Hooks[beforeTool], func(group any) bool {
		is := func(ours hookGroup) bool { return reflect.DeepEqual(group, gjson.Parse(splice.Encode(ours)).Value()) }
		return is(guardHook(s)) || is(guardHook(portable))
	})
}

// inboxObstacle says what keeps messages from a session. A project can only be stricter.
func (all settings) inboxObstacle() (found tool.Obstacle) {
	const messaging, inbound = "agents.crossSessionMessaging", "agents.crossSessionInbound"
	const fix = "Remove that setting, then restart the session."
	for _, files := range []settings{all.only(systemDefaults, user, system), all.only(project)} {
		if on, path := files.setting(messaging); on.Exists() && !on.Bool() {
			return tool.Obstacle{Refuses: true, Cause: messaging + " is false in " + path, Fix: fix}
		}
		if policy, path := files.setting(inbound); policy.Exists() && policy.Str != "accept" && !found.Refuses {
			found = tool.Obstacle{Refuses: policy.Str == "refuse", Cause: "see " + inbound + " in " + path, Fix: fix}
		}
	}
	return found
}
