package screens

import (
	"fmt"
	"io"
	"text/tabwriter"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

// PrintAgents lists who can be messaged.
func PrintAgents(out io.Writer, agents []messaging.Agent) {
	if len(agents) == 0 {
		fmt.Fprintln(out, "Nobody yet. Start a session of "+titles("or", anyTool)+".")
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKIND\tSTATUS\tUNREAD")
	for _, agent := range agents {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\n", core.Printable(agent.Name), core.Printable(agent.Kind), core.Printable(agent.Status), agent.Unread)
	}
	_ = table.Flush()
	for _, agent := range agents {
		if agent.Notice != "" {
			fmt.Fprintf(out, "\n%s\n", core.Printable(agent.Notice))
		}
	}
}
