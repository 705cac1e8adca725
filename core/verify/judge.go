package verify

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/verify/model"
)

// Refusals describes what a tool tells the model of a command that it did not let through.
type Refusals struct {
	// MarkedFailed is set if the tool marks each refused call as failed. The output of any other call is
	// then the command's own, and is not compared with the Wordings.
	MarkedFailed bool
	Wordings     []Wording // the first that matches gives the verdict
}

// Wording is one kind of output and its meaning. With no Prefix and no Phrases it matches any output.
type Wording struct {
	Means   Verdict
	Prefix  string   // the output starts with this
	Phrases []string // and holds all of these, in any order
}

// Saying returns the Wording of an output that holds all the phrases.
func Saying(means Verdict, phrases ...string) Wording { return Wording{Means: means, Phrases: phrases} }

func (w Wording) matches(output string) bool {
	isMissing := func(phrase string) bool { return !strings.Contains(output, phrase) }
	return strings.HasPrefix(output, w.Prefix) && !slices.ContainsFunc(w.Phrases, isMissing)
}

// judge says why a command did not reach the stand-in: Asks, Denied, Sandboxed or Failed. refusedCalls
// is Trial.RefusedCalls once the tool has ended, and nil before that.
func (r Refusals) judge(result model.Result, refusedCalls map[string]bool) Verdict {
	mayBeRefused := result.Failed || !r.MarkedFailed
	if refusedCalls != nil {
		mayBeRefused = refusedCalls[result.ID]
	}
	for _, wording := range r.Wordings {
		if mayBeRefused && wording.matches(result.Output) {
			return wording.Means
		}
	}
	return Failed
}
