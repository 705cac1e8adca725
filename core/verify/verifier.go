// Package verify carries out `relay verify`: it has a real tool try a list of commands, and reports which
// of them ran and which asked. The result is a [Proof].
//
// Each tool describes its own part in a [Verifier]. For each login, [Run] then makes one [Trial]:
//
//  1. It empties a [Scratch] folder, into which the Verifier copies the login's settings.
//  2. It starts the tool there, against a scripted model that asks for the command of each [Case] in turn.
//  3. A command that runs reaches a stand-in for the relay or for the probe, and never the real relay.
//     For any other command, the tool's output gives the [Verdict].
package verify

import (
	"context"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify/model"
)

// Tool is a tool whose grant can be tried with its real program.
type Tool interface {
	tool.Tool
	Verifier(tool.Env) Verifier
}

// Verifier is all that differs between tools in `relay verify`.
type Verifier struct {
	MinVersion string   // the oldest version of the tool that can be verified
	Folders    []string // of the connected logins

	Installed grant.Speller // the person's probe and socket, as this tool's rules spell them
	// StandInProbe replaces the probe with a script that opens no socket. Otherwise the installed
	// probe runs, against a stand-in relay.
	StandInProbe bool
	Cases        func(grant.Speller) []Case                // the cases to try after the Control
	Withheld     Verdict                                   // what is expected of a command that must not run: Asks or Sandboxed
	Model        func(model.Script) (*model.Server, error) // starts the scripted model, in the API that the tool speaks
	FallbackHint string                                    // the hint of a row that fails for no known reason

	// Prepare fills in a trial from one login's settings. An error skips that login's rows.
	Prepare func(*Trial) error
	// RunTool runs the tool until the model stops. If it is nil, the tool is run with the trial's Variables and Args.
	RunTool func(context.Context, *Trial) error
	// Refusals tell why a command did not reach the stand-in.
	Refusals Refusals
}

// Trial is one run of a tool, under a copy of one login's settings. It starts with Scratch and Folder,
// and the Verifier fills in the rest.
type Trial struct {
	Scratch
	Folder string // the login's real folder, which is only read

	Files     map[string][]byte // the files to write before the tool starts, by their paths in the scratch folder
	Variables []string          // for the tool's environment, besides those of Scratch.Env
	Args      []string          // the tool's arguments

	// Reasons has, for each of the Verifier's Cases in order, the likely cause if that row fails. It may be empty.
	Reasons []problem.Finding
	// StartBlocker is a fault in the settings that may keep the tool from starting. If the tool stops
	// early, it is given as the cause.
	StartBlocker problem.Finding
	// Limits are what the copy leaves out that could change a row, and any fault that the rows may
	// miss. They are shown if the rows all pass. Otherwise the first fault may explain a row.
	Limits problem.Findings
	Note   string // becomes the Login's Note if every row passes with no limit

	// HookYields is set if our hook deliberately allows nothing in this login. The cases marked
	// NeedsHook may then ask, and Limits says why.
	HookYields bool

	// NeverAsks names a setting that lets the person's sessions run any command with no prompt, if the
	// trial has to run without that setting.
	NeverAsks problem.Finding
	// Sandboxed is set if commands run in a sandbox. If the Control reaches the stand-in, that then means
	// that the sandbox leaks, and not that the tool never asks.
	Sandboxed bool

	// RefusedCalls holds the id of each call that the tool refused, for a tool that lists them when it ends.
	// RunTool sets it. If it is not nil, it replaces Result.Failed in the final verdicts.
	RefusedCalls map[string]bool
}
