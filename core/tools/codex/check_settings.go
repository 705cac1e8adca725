package codex

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/problem"
)

const codeDaemonOff = "daemon-off"

// checkSwitches finds the settings that defeat our rules whatever they say.
func (s checker) checkSwitches(c config) (findings problem.Findings) {
	const staysInside = " denies reading some path. Codex then keeps every command in the sandbox, and ours cannot reach the relay."
	closed := c.socketOpenedBy(s.Speller.Socket) == ""
	if closed {
		findings = c.checkModel()
	}
	if len(c.required.Permissions.Filesystem.DenyRead) > 0 && closed {
		findings.Fault("reading-denied", c.requiredPath, "An administrator's deny_read"+staysInside, "Ask your administrator: no setting of yours lifts it.")
	}
	if path := c.readingDeniedBy(); path != "" && closed {
		findings.Fault("reading-denied", path, "The permission profile in use"+staysInside,
			`Remove its "deny" entries, or set default_permissions to a profile that has none.`)
	}
	findings = append(findings, c.checkShell()...)
	_, err := os.Stat(filepath.Join(s.Folder, ControlSocket))
	if on, path := strongest(c.layers, func(s configKeys) *bool { return s.Features.Daemon }); on != nil && !*on && err != nil {
		findings.Fault(codeDaemonOff, path, "features.daemon_auto_start is off and no daemon runs, so no Codex session can be reached.",
			"Remove that setting, or run `codex app-server daemon start` before you start Codex.")
	}
	return findings
}

// checkShell finds the features without which the model has no shell.
func (c config) checkShell() (findings problem.Findings) {
	const code = "shell-off"
	if path, hint := c.turnedOff(c.required.Features.Shell, func(s configKeys) *bool { return s.Features.Shell }); path != "" {
		findings.Fault(code, path, "features.shell_tool is off, so Codex can run no command.", hint)
	}
	if path, hint := c.turnedOff(c.required.Features.CodeMode, func(s configKeys) *bool { return s.Features.CodeMode }); path != "" {
		report := findings.Warn // an older model has a shell tool of its own
		if model, _ := strongest(c.layers, func(s configKeys) string { return s.Model }); model == "" {
			report = findings.Fault
		}
		report(code, path, "features.code_mode_host is off, so Codex's newer models, its default among them, can run no command.", hint)
	}
	return findings
}

// turnedOff returns the file that turns a feature off, or "", and what to do about it.
func (c config) turnedOff(required *bool, feature func(configKeys) *bool) (path, hint string) {
	on, path := strongest(c.layers, feature)
	hint = "Remove that setting."
	if required != nil {
		on, path, hint = required, c.requiredPath, "Ask your administrator: no setting of yours lifts it."
	}
	if on == nil || *on {
		return "", ""
	}
	return path, hint
}

// securityModels starts the name of each model that Codex's own list marks as one for security work.
const securityModels = "gpt-daybreak-"

// checkModel finds a model for which Codex drops every allow rule.
func (c config) checkModel() (findings problem.Findings) {
	const code, effect = "model-ignores-rules", ", ours too, so the sandbox stops each read and reply."
	model, modelPath := strongest(c.layers, func(s configKeys) string { return s.Model })
	switch listed := c.required.AutoReview.IgnoreRules; {
	case strings.HasPrefix(path.Base(model), securityModels): // Codex overlooks a provider's name in front
		findings.Fault(code, modelPath, "Codex drops every allow rule for the "+securityModels+"* model that is set here"+effect,
			"Choose another model for the sessions that you want to message.")
	case slices.Contains(listed, model):
		findings.Fault(code, c.requiredPath, "An administrator's auto_review.ignore_rules lists your model. Codex drops every allow rule for it"+effect,
			"Choose a model that is not in that list, or ask your administrator.")
	case model == "" && len(listed) > 0:
		findings.Warn(code, c.requiredPath,
			"No model is set. If Codex picks one that an administrator's auto_review.ignore_rules lists, it drops every allow rule"+effect,
			"Set `model` in config.toml to one that is not in that list.")
	}
	return findings
}
