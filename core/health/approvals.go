package health

import (
	"context"
	"fmt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// maxHeldShown keeps a long queue from drowning the rest of a status.
const maxHeldShown = 5

// Approvals returns a report on the messages that wait for approval and on what passes without
// it, or nothing if there is neither.
func Approvals(folder host.Folder) []tool.Report {
	list := ReadApprovals(folder)
	if len(list.Held)+len(list.Pairs) == 0 && !list.Unchecked {
		return nil
	}
	var findings problem.Findings
	for _, held := range list.Held[:min(len(list.Held), maxHeldShown)] {
		findings.Warn("message-held", "", fmt.Sprintf("Message %d from @%s waits for your approval. %s", held.ID, held.From, held.Reason),
			fmt.Sprintf("Read it with `relay approve`, then run `relay approve %d` or `relay decline %[1]d`.", held.ID))
	}
	report := tool.Report{Tool: "approvals", Title: "Approvals", Outcome: tool.Connected, Summary: fmt.Sprint("messages held: ", len(list.Held)), Findings: findings}
	for _, pair := range list.Pairs {
		report.Notes = append(report.Notes, fmt.Sprintf("%s may prompt %s. `relay revoke %d` takes that back.", pair.From, pair.To, pair.ID))
	}
	if list.Unchecked {
		report.Notes = append(report.Notes, "Any session may prompt one that has more rights. `relay config unset rights-check` holds such messages again.")
	}
	return []tool.Report{report}
}

// ReadApprovals asks the relay if one runs, and otherwise reads the store. A failure of either
// is a finding of Examine.
func ReadApprovals(folder host.Folder) api.Approvals {
	if !daemon.Running(folder) {
		list, _ := daemon.StoredApprovals(folder)
		return list
	}
	return askRunning(folder, (*client.Client).Approvals)
}

// askRunning makes one call of the client, without starting a relay. It returns the zero value
// if no relay runs, or the relay does not answer in time.
func askRunning[T any](folder host.Folder, call func(*client.Client, context.Context) (T, error)) (answer T) {
	relay, running := client.Running(folder)
	if !running {
		return answer
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	answer, _ = call(relay, ctx)
	return answer
}
