package codex

import (
	"path"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/problem"
)

// securityModels starts the name of each model that Codex's own list marks as one for security work.
const securityModels = "gpt-daybreak-"

// checkModel finds a model for which Codex drops every allow rule.
func (c config) checkModel() (findings problem.Findings) {
	const code, effect = "model-ignores-rules", ", ours too, so the sandbox stops each read and reply."
	model, modelPath := strongest(c.layers, func(s Settings) string { return s.Model })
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
