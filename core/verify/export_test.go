package verify

import "agentrelay.invalid/relay/core/verify/model"

// Judge returns the verdict on a command of a trial that did not reach the stand-in.
func Judge(p Verifier, trial *Trial, result model.Result) Verdict {
	return p.Refusals.judge(result, trial.RefusedCalls)
}
