package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []finding.Finding {
	return faults(env.Host, spelling(env.Host, want.Choices.Speller()), folder)
}

// faults says what keeps messages from a folder's sessions, or makes their replies ask.
func faults(h host.Host, s spell.Speller, folder string) (found []finding.Finding) {
	add := func(code, path, cause, fix string) {
		found = append(found, finding.Finding{Level: finding.Fault, Code: code, Path: path, Cause: cause, Fix: fix})
	}
	if _, err := s.Rules(); err != nil {
		add("rules-withheld", folder, "Gemini CLI will ask before each read and reply: "+err.Error()+".", tool.PlainerPaths)
	}
	for _, path := range []string{s.Probe, s.Socket} {
		if s.Written(path) == path {
			add("outside-home", path, "Gemini CLI will ask before each reply, because this path is outside your home folder.",
				"Choose one inside it with AGENT_RELAY_HOME, AGENT_RELAY_INSTALL_DIR or --socket.")
		}
	}

	path := filepath.Join(folder, "settings.json")
	settings := readSettings(path)
	isOurs := func(hook gjson.Result) bool { return hook.Str == hookName }
	if settings.Get("hooksConfig.enabled").Type == gjson.False || slices.ContainsFunc(settings.Get("hooksConfig.disabled").Array(), isOurs) {
		add("hooks-disabled", path, "hooksConfig turns relay's hooks off, so no session joins.", "Type /hooks enable-all in Gemini CLI, and remove hooksConfig.enabled.")
	}
	if len(settings.Get("policyPaths").Array()) > 0 && !strings.Contains(settings.Get("policyPaths").Raw, ".gemini/policies") {
		add("policy-not-loaded", path, "policyPaths replaces the folder that holds relay's policy, so each read and reply asks.",
			"Add "+h.Short(filepath.Join(folder, "policies"))+" to it.")
	}
	return found
}

// readSettings allows comments, as Gemini CLI does. A file that cannot be read sets nothing.
func readSettings(path string) gjson.Result {
	text, _ := disk.ReadFile(path, ownfile.MaxSize)
	return gjson.ParseBytes(pretty.Spec(text))
}
