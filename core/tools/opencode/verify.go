package opencode

import (
	"context"
	"strings"

	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// Family is what differs between OpenCode and a tool that is built on it.
type Family struct {
	Names
	Version string   // the oldest version that can be verified
	Markers []string // files in the config folder that matter only by being there
	// Switches are the gjson paths of settings that may stop a command when true. They are not copied.
	Switches []string
}

// Verifier has the real tool try the probe's commands with the installed plugin and a copy of the person's
// permissions. A login's folder is the one that holds plugins/.
func (f Family) Verifier(env tool.Env, folders []string) verify.Verifier {
	return verify.Verifier{
		MinVersion: f.Version, Folders: folders,
		Installed: env.Recorded.Speller(), Withheld: verify.Asks, Model: model.Start,
		Cases: verify.Cases, Prepare: f.copyPlugin, RunTool: f.runTool, Refusals: refusals,
		FallbackHint: "Look through the permission settings in " + f.Name + ".json, yours and the project's, and run `relay status`.",
	}
}

// familyTrial is one trial of OpenCode, or of a tool that is built on it.
type familyTrial struct {
	Family
	*verify.Trial
}

// runTool copies the settings only once it knows the version, which decides the files that count.
func (f Family) runTool(ctx context.Context, trial *verify.Trial) error {
	env := []string{"npm_config_offline=true"}
	// Version 2 would load a project's plugins from any folder above the scratch one, such as /tmp.
	for _, feature := range []string{"PROJECT_CONFIG", "AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"} {
		env = append(env, f.variable("DISABLE_"+feature)+"=1")
	}
	help, err := trial.Run(ctx, env, "run", "--help")
	if err != nil {
		return err
	}
	args := []string{"run", "go"}
	version2 := strings.Contains(help, "--standalone")
	if version2 {
		args = append(args, "--standalone") // or version 2 would leave its background service running
	}
	carried, err := familyTrial{f, trial}.copySetup(version2)
	if err != nil {
		return err
	}
	_, err = trial.Run(ctx, append(env, carried...), args...)
	return err
}

var refusals = verify.Refusals{MarkedFailed: true, Wordings: []verify.Wording{
	verify.Saying(verify.Asks, "rejected permission"),
	verify.Saying(verify.Asks, "cannot ask the user"),
	verify.Saying(verify.Denied, "specified a rule which prevents"),
	verify.Saying(verify.Denied, "Permission denied: "),
}}

var _ verify.Tool = Tool{}

// Verifier implements verify.Tool.
func (t Tool) Verifier(env tool.Env) verify.Verifier {
	family := Family{Names: names, Version: "1.19.5"}
	return family.Verifier(env, t.Detect(env, tool.Request{Tools: []string{ID}}).Paths()[:1])
}
