//go:build e2e

package e2e

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/verify/model"
)

// windowAnswer is all that answerInWindow ever says. A reply command would have to quote it.
const windowAnswer = "It's `42`, as $(expected).\nSecond line."

// answerInWindow is a model that reads each message and never runs the command that replies.
func answerInWindow(c model.Conversation) model.Answer {
	for _, read := range hints(strings.Join(c.Texts, "\n"), "read & reply") {
		if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == read }) {
			return model.Run(read)
		}
	}
	return model.Say(windowAnswer)
}
