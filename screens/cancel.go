package screens

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
)

// CancelText says in one escaped line what became of a cancelled message with each of its recipients.
func CancelText(result api.Cancellation) string {
	var sentences []string
	say := func(format string, names []string) {
		if len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, result.ID, "@"+strings.Join(names, ", @")))
		}
	}
	say("Withdrew message %d from %s.", result.In(api.Cancelled))
	say("Message %d had not reached %s, and never will.", result.In(api.Refused, api.Declined))
	say("Message %d was already read by %s.", result.In(api.Read, api.Replied))
	say("It is not known whether message %d was read by %s, whose machine can no longer say.", result.In(api.Unknown))
	say("Message %d may have reached %s, whose machine has not confirmed the cancel. It is told when the link is up, and `relay log` then shows the result.", result.Unconfirmed)
	if result.Closed {
		sentences = append(sentences, "The question is closed.")
	}
	if result.Channel != "" {
		sentences = append(sentences, fmt.Sprintf("The post stays in #%s until `relay clean %d`.", result.Channel, result.ID))
	}
	if len(sentences) == 0 {
		sentences = append(sentences, fmt.Sprintf("Message %d went to nobody.", result.ID))
	}
	return printable.Line(strings.Join(sentences, " "))
}
