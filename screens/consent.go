package screens

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Consent says what agreeing means and what needs attention, and asks for the y that lets a
// plan be applied.
func (a Author) Consent(plan *core.Plan) Screen {
	screen := Screen{Mode: Consent, Title: "Your consent", Prompt: "Make these changes?"}
	text := &screen.Text
	if plan.Grant != nil {
		text.add(0, markBullet, span{plain, "Connected sessions will run relay's commands without asking."})
		text.add(2, span{}, span{strong, "Whoever can message them can prompt them."})
		explainHeldMessages(text, plan.Grant)
	}
	// This is said even where no rule is new, since an upgrade can be what turns it on.
	if plan.Operation == record.Setup && !plan.HasExternalProbe() {
		text.bullet("A session's closing text can be sent as its reply, unless you typed there.")
	}
	a.addDisconnections(text, plan)
	if files := changeCounts(plan.Changes); files != "" {
		text.bullet("Files change exactly as previewed: " + files + ".")
	}
	if plan.Messages > 0 {
		text.add(0, markCaution, span{strong, plural(plan.Messages, "stored message") + " will be deleted for good."})
	}
	if plan.Grant != nil {
		text.add(0, markBullet, a.prose(plain, "`relay uninstall` puts everything back.")...)
	}
	reports := slices.DeleteFunc(withoutRepairable(plan.Reports), func(r tool.Report) bool {
		return r.Error == nil && len(r.Notes)+len(r.Findings) == 0
	})
	if len(reports) > 0 {
		text.heading("Before you agree")
	}
	for _, report := range reports {
		if report.Error == nil {
			report.Summary = "" // the preview has said it
		}
		a.addReport(text, report, markPlanned)
	}
	return screen
}

// addDisconnections says what a plan disconnects. An uninstall or a disable names the tools. A setup
// names the files, since other logins of the same tool may stay connected.
func (a Author) addDisconnections(text *Text, plan *core.Plan) {
	leaving := slices.DeleteFunc(slices.Clone(plan.Reports), func(r tool.Report) bool {
		return r.Tool == ownTool || !slices.Contains([]tool.Outcome{tool.Restored, tool.Removed, tool.Kept}, r.Outcome)
	})
	if tools := toolsIn(leaving); tools != "" && plan.Operation != record.Setup {
		text.bullet("relay will be disconnected from " + tools + ".")
		return
	}
	for _, report := range leaving {
		text.bullet("relay will be disconnected from " + a.Host.Short(report.Path) + ".")
	}
}

// changeCounts counts the tools' files by action, and relay's bookkeeping files as one group, as the
// Changes screen does.
func changeCounts(changes []core.Change) string {
	listed := slices.DeleteFunc(slices.Clone(changes), isBookkeeping)
	counts := map[core.Action]int{}
	for _, change := range listed {
		counts[change.Action]++
	}
	var parts []string
	add := func(action core.Action, word string) {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], word))
		}
	}
	add(core.Edit, "edited")
	add(core.Create, "created")
	add(core.Rename, "renamed")
	add(core.Delete, "deleted")
	if folded := len(changes) - len(listed); folded > 0 {
		return joinWords("and", append(parts, bookkeepingLabel(folded)))
	}
	return strings.Join(parts, ", ")
}

// explainHeldMessages says which messages between sessions the built-in relay holds for approval. An
// external relay holds none, so there it warns instead.
func explainHeldMessages(text *Text, grant *core.Grant) {
	if grant.ExternalProbe {
		text.bullet("One session can ask another, which may have more rights, to run things.")
		return
	}
	text.add(0, markBullet,
		span{plain, "By default, a message from a session that asks or is sandboxed to one that runs commands unasked is held until you run "},
		span{code, "relay approve"},
		span{plain, ". Your own messages pass, and so do answers, and messages to a session that you named with @. " +
			"Two sessions that ask or are sandboxed message each other freely, though their rules may differ."})
}
