package claude

import (
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/sys/problem"
)

func checkHooks(sources stack, withReplyHook bool) []problem.Finding {
	effect := ", so our hook does not run: sessions still get messages, but are not told their name or how to write first."
	if withReplyHook {
		effect = ", so our hooks do not run: sessions are not told their name, and long or oddly spaced replies ask."
	}
	var findings []problem.Finding
	// The file that a repository shares can turn hooks off, but not on again.
	deciding := slices.DeleteFunc(slices.Clone(sources), func(s source) bool {
		return s.scope == project && filepath.Base(s.path) == "settings.json" && s.get("disableAllHooks") == false
	})
	if s, on := deciding.isOn("disableAllHooks"); on {
		findings = append(findings, s.fault("hooks-disabled", `"disableAllHooks" is on`+effect, `remove "disableAllHooks"`))
	}
	policy := sources.only(managed)
	if s, on := policy.isOn("allowManagedHooksOnly"); on {
		findings = append(findings, s.fault("managed-hooks-only", `"allowManagedHooksOnly" is on`+effect, "turn it off"))
	}
	for _, s := range policy {
		locks := s.get("strictPluginOnlyCustomization")
		if locks == true || slices.Contains(texts(locks), "hooks") {
			return append(findings, s.fault("plugin-hooks-only", `"strictPluginOnlyCustomization" covers hooks`+effect, `leave "hooks" out of it`))
		}
		if locks == false {
			break // lists add up across files, but a stronger false ends them
		}
	}
	return findings
}

// checkInbound differs from the other switches: a project can tighten this one, never loosen it.
func checkInbound(sources stack) []problem.Finding {
	const key, edit = "crossSessionInbound", `remove that key ("accept" works too, but lets any session prompt one that skips its prompts)`
	base, _ := sources.only(managed, flag, user).decide(key)
	var findings []problem.Finding
	for _, s := range append(stack{base}, sources.only(project)...) {
		switch s.get(key) {
		case nil, "accept":
		case "hold":
			findings = append(findings, s.fault("inbound-held", `"crossSessionInbound" is "hold", so each message waits for approval in the session.`, edit))
		case "refuse":
			findings = append(findings, s.fault("inbound-refused", `"crossSessionInbound" is "refuse", so sessions drop every message silently.`, edit))
		default:
			findings = append(findings, s.fault("inbound-held", `"crossSessionInbound" has a value that Claude Code does not know, so it holds each message.`, edit))
		}
	}
	return findings
}
