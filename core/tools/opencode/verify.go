package opencode

import (
	"context"
	"strings"

	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// This file has the real OpenCode, or a tool that is built on it, try the probe's commands
// with the installed plugin and a copy of the person's permissions.

// Family is what differs between OpenCode and a tool that is built on it.
type Family struct {
	Names
	Version string   // as verify.Prover has it
	Markers []string // files in the config folder that matter only by being there
	// Switches are the paths of settings that may stop a command when true, and are not copied.
	Switches []string
}

// Prover returns the proof for a setup. A login's folder is the one that holds plugins/.
func (f Family) Prover(env tool.Env, folders []string) verify.Prover {
	return verify.Prover{
		Version: f.Version, Folders: folders,
		Installed: env.Recorded.Speller(), Held: verify.Asks, Model: model.Start,
		Cases: verify.Cases, Prepare: f.copyPlugin, Play: f.play, Refusals: refusals,
		LookAt: "Look through the permission settings in " + f.Name + ".json, yours and the project's, and run `relay status`.",
	}
}

// session is one run of the tool.
type session struct {
	Family
	*verify.Trial
}

// play copies the settings only once it knows the version, which decides the files that count.
func (f Family) play(ctx context.Context, trial *verify.Trial) error {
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
		args = append(args, "--standalone") // or it would leave its background service running
	}
	carried, err := session{f, trial}.copySetup(version2)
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
