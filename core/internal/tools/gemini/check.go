package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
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

	own := settingsFilesOf(h, folder)
	if path := own.hooksOff(); path != "" {
		found.Fault("hooks-disabled", path, "hooksConfig turns relay's hooks off, so no session joins.", "Type /hooks enable-all in Gemini CLI, and remove hooksConfig.enabled.")
	}
	settings := proof.ReadSettings(own.user)
	if len(settings.Get("policyPaths").Array()) > 0 && !strings.Contains(settings.Get("policyPaths").Raw, ".gemini/policies") {
		found.Fault("policy-not-loaded", own.user, "policyPaths replaces the folder that holds relay's policy, so each read and reply asks.",
			"Add "+h.Short(filepath.Join(folder, "policies"))+" to it.")
	}
	return found
}

// settingsFiles are the paths that Gemini CLI reads its settings from, weakest first.
type settingsFiles struct{ defaults, user, project, system string }

// settingsFilesOf leaves the project's empty where there is none, or it is the person's own file.
func settingsFilesOf(h host.Host, folder string) settingsFiles {
	own := settingsFiles{user: filepath.Join(folder, "settings.json")}
	own.system = cmp.Or(h.PathFrom("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(h.SystemFolder("gemini-cli", "GeminiCli"), "settings.json"))
	own.defaults = cmp.Or(h.PathFrom("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(own.system), "system-defaults.json"))
	if project := filepath.Join(h.WorkDir, ".gemini"); h.WorkDir != "" && !disk.SameFile(project, folder) {
		own.project = filepath.Join(project, "settings.json")
	}
	return own
}

// hooksOff returns the file that turns our hooks off, or "". The strongest switch decides, and
// the lists of disabled hooks add up.
func (f settingsFiles) hooksOff() (switchedOffIn string) {
	isOurs := func(hook gjson.Result) bool { return hook.Str == hookName }
	for _, path := range []string{f.defaults, f.user, f.project, f.system} {
		switch config := proof.ReadSettings(path).Get("hooksConfig"); {
		case slices.ContainsFunc(config.Get("disabled").Array(), isOurs):
			return path
		case config.Get("enabled").Type == gjson.False:
			switchedOffIn = path
		case config.Get("enabled").Type == gjson.True:
			switchedOffIn = ""
		}
	}
	return switchedOffIn
}
