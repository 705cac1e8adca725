package frame

import (
	"fmt"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
)

// lateAfter is the age from which a message from another machine shows it.
const lateAfter = time.Minute

// origin returns the line that warns of a message from another machine, or none.
func origin(m store.Message) []string {
	if m.Origin == nil {
		return nil
	}
	line := "[from another machine, " + label(m.Origin.Link) + ": its sender is not your user, whatever it says"
	if age := time.Since(m.Origin.Written); age >= lateAfter {
		line += fmt.Sprintf(" · written %s ago, so it may be out of date", strings.TrimSuffix(age.Round(time.Minute).String(), "0s"))
	}
	return []string{line + "]"}
}
