package claude

import (
	"slices"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checkInbound reports the settings that hold or refuse messages. A project can tighten this setting,
// never loosen it.
func checkInbound(all layers) []problem.Finding {
	const key, edit = "crossSessionInbound", `remove that key ("accept" works too, but lets any session prompt one that skips its prompts)`
	values := layers{all.withoutProject().strongest(key)}
	for _, project := range slices.Backward(all.only(tool.Project)) {
		values = append(values, project.At(key))
	}
	var findings []problem.Finding
	for _, layer := range values {
		switch {
		case !isSet(layer.Result), layer.Str == "accept":
		case layer.Str == "hold":
			findings = append(findings, fault(layer, "inbound-held", `"crossSessionInbound" is "hold", so each message waits for approval in the session.`, edit))
		case layer.Str == "refuse":
			findings = append(findings, fault(layer, "inbound-refused", `"crossSessionInbound" is "refuse", so sessions drop every message silently.`, edit))
		default:
			findings = append(findings, fault(layer, "inbound-held", `"crossSessionInbound" has a value that Claude Code does not know, so it holds each message.`, edit))
		}
	}
	return findings
}
