package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []finding.Finding {
	return faults(env.Host, spelling(env.Host, want.Choices.Speller()), folder)
}

// faults says what keeps messages from a folder's sessions, or makes their replies ask.
func faults(h host.Host, s spell.Speller, folder string) (found finding.List) {
	if _, err := s.Rules(); err != nil {
		found.Fault("rules-withheld", folder, "Gemini CLI will ask before each read and reply: "+err.Error()+".", tool.PlainerPaths)
	}
	for _, path := range []string{s.Probe, s.Socket} {
		if s.Written(path) == path {
			found.Fault("outside-home", path, "Gemini CLI will ask before each reply, because this path is outside your home folder.",
				"Choose one inside it with AGENT_RELAY_HOME, AGENT_RELAY_INSTALL_DIR or --socket.")
		}
	}

	enablement := filepath.Join(folder, "extensions", "extension-enablement.json")
	disables := func(override gjson.Result) bool { return strings.HasPrefix(override.Str, "!") }
	if slices.ContainsFunc(proof.ReadSettings(enablement).Get("agent-relay.overrides").Array(), disables) {
		found.Fault("extension-disabled", enablement, "The extension is disabled, in some folders or all. No session joins there, and no hook guards relay's policy.",
			"Run `gemini extensions enable agent-relay`, with --scope workspace in a project where it is off. Or run `relay disable gemini`.")
	}

	path := filepath.Join(folder, "settings.json")
	settings := proof.ReadSettings(path)
	isOurs := func(hook gjson.Result) bool { return hook.Str == hookName }
	if settings.Get("hooksConfig.enabled").Type == gjson.False || slices.ContainsFunc(settings.Get("hooksConfig.disabled").Array(), isOurs) {
		found.Fault("hooks-disabled", path, "hooksConfig turns relay's hooks off, so no session joins.", "Type /hooks enable-all in Gemini CLI, and remove hooksConfig.enabled.")
	}
	if len(settings.Get("policyPaths").Array()) > 0 && !strings.Contains(settings.Get("policyPaths").Raw, ".gemini/policies") {
		found.Fault("policy-not-loaded", path, "policyPaths replaces the folder that holds relay's policy, so each read and reply asks.",
			"Add "+h.Short(filepath.Join(folder, "policies"))+" to it.")
	}
	return found
}
