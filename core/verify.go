package core

import (
	"context"

	"agentrelay.invalid/relay/core/internal/tools/claude/proof"
)

type (
	// VerifyOptions names the Claude Code to run, a time limit and a progress callback.
	VerifyOptions = proof.Options
	// Proof is what Claude Code really did, for every connected login.
	Proof = proof.Report
	// LoginProof is one login's table.
	LoginProof = proof.Login
	// ProofRow is one command, with what was expected and observed, and why the two differ.
	ProofRow = proof.Row
	// Verdict is what Claude Code does with a command: "runs", "asks", "denied", "failed",
	// "skipped" or, until it is tried, [VerdictPending].
	Verdict = proof.Verdict
)

// The verdicts that a view needs to tell apart. Any other is shown as it is spelled.
const (
	VerdictPending = proof.Pending
	VerdictRuns    = proof.Runs
	VerdictAsks    = proof.Asks
)

// Verify has the real Claude Code try the commands that must run and those that must ask, under
// a harmless copy of each connected login's settings. It needs no account and changes nothing.
//
// A row that does not match is no error: see Proof.OK. An error means that the proof could not
// be made, and is ctx.Err() if it was cancelled.
func Verify(ctx context.Context, h Host, opts VerifyOptions) (Proof, error) {
	return proof.Run(ctx, h, opts)
}
