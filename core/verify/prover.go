// Package verify holds what every tool's proof shares: the cases, the scratch folder, the stand-ins,
// the judging and the report. A tool adds a [Prover].
package verify

import (
	"context"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify/model"
)

// Tool is a tool whose grant can be tried with its real program.
type Tool interface {
	tool.Tool
	Prover(tool.Env) Prover
}

// Prover is all that is particular to one tool's proof.
type Prover struct {
	Version string   // the oldest with which it works
	Folders []string // of the connected logins

	Installed grant.Speller
	// StandInProbe moves the probe too, to a script that opens no socket. Otherwise the installed
	// probe runs, against a stand-in relay.
	StandInProbe bool
	Cases        func(grant.Speller) []Case // that follow the Control
	Held         Verdict                    // what a command that must not run is expected to meet: Asks or Sandboxed
	Model        func(model.Script) (*model.Server, error)
	LookAt       string // where to look when a row fails for no known reason

	// Prepare fills in a trial from one login's settings. An error skips that login's rows.
	Prepare func(*Trial) error
	// Play runs the tool until the model stops. It is nil if the trial's Variables and Args say it all.
	Play func(context.Context, *Trial) error
	// Refusals tell why a command did not reach the stand-in.
	Refusals Refusals
}

// Trial is one run of a tool, under a copy of one login's settings.
type Trial struct {
	Scratch
	Folder string // the login's own

	Files           map[string][]byte // the copy, by its paths in the scratch folder
	Variables, Args []string          // that start the tool

	Reasons []problem.Finding // by the prover's case, why it might fail; may be empty
	Fatal   problem.Finding   // why the tool might not start under these settings
	// Limits are what the copy leaves out that could change a row, and any fault that the rows may
	// miss. They are shown if the rows all pass. Otherwise the first fault may explain a row.
	Limits problem.Findings
	Note   string // for the Login, once the rows have all passed with no limit

	// HookYields is set if our hook allows nothing in this login, by design. The commands that need
	// its allow may then ask, and Limits says why.
	HookYields bool

	// NeverAsks names a setting with which the person's sessions ask before nothing, where the
	// trial has to run without it.
	NeverAsks problem.Finding
	// Sandboxed is set if commands run in a sandbox. The Control then shows a leak in it if it gets
	// through, and not a tool that never asks.
	Sandboxed bool

	// RefusedCalls holds the id of each call that the tool refused, for a tool that lists them when it ends.
	// Play sets it. If it is not nil, it replaces Result.Failed in the final verdicts.
	RefusedCalls map[string]bool
}

// CopyKeys returns the JSON object base, with those of the keys that some settings have.
func CopyKeys(base string, settings gjson.Result, keys []string) []byte {
	for _, key := range keys {
		if value := settings.Get(key); value.Exists() {
			base, _ = sjson.SetRaw(base, key, value.Raw) // it fails only for a bad key
		}
	}
	return []byte(base)
}
