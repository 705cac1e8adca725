package screens

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/linker"
	"agentrelay.invalid/relay/core/record"
)

// machine is one machine's part of a link's plan. Its Author shortens paths by that machine's home
// folder.
type machine struct {
	Author
	where string // "here", or "on box"
	title string
	plan  *core.Plan
}

func (a Author) machines(plan *linker.Plan) []machine {
	machines := []machine{{a, "here", "On this machine", plan.Here}}
	if plan.There != nil {
		machines = append(machines, machine{Author{Host: plan.HostThere}, "on " + plan.Name, "On " + plan.Name, plan.There})
	}
	return machines
}

// newGrant returns the grants of the tools whose files the plan writes, or nil if there are none.
func (m machine) newGrant() *core.Grant {
	tools := newlyConnected(m.plan)
	if len(tools) == 0 {
		return nil
	}
	grant := *m.plan.Grant
	grant.ByTool = tools
	return &grant
}

// LinkPreview returns the screens of a dry run: the link's terms, then each machine's new rules, then
// each machine's files.
func (a Author) LinkPreview(plan *linker.Plan) []Screen {
	terms := a.linkTerms(plan, false)
	terms.Text.gap()
	terms.Text = append(terms.Text, a.foundOnBoth(plan)...)
	return append([]Screen{terms}, a.linkDetails(plan, true)...)
}

// LinkPages is LinkPreview for the wizard. Its first screen can change the terms, and a machine whose
// files are only relay's bookkeeping gets no screen for them: the consent names those files. With
// again, it says that an earlier preview is out of date.
func (a Author) LinkPages(plan *linker.Plan, again bool) []Screen {
	terms := a.linkTerms(plan, again)
	if !plan.Unlinks() {
		terms.Mode, terms.KeyLabel = Choose, "choose"
		terms.Items, terms.After = termsItems(plan), a.foundOnBoth(plan)
	}
	return append([]Screen{terms}, a.linkDetails(plan, false)...)
}

// The items of the first of the LinkPages. The last is there only with a shell on the other machine.
const (
	TermsContinue = iota
	TermsAccept
	TermsAcceptThere
)

func termsItems(plan *linker.Plan) []Item {
	items := []Item{
		TermsContinue: {Label: "Go on with these terms"},
		TermsAccept:   {Label: "Change what this machine accepts", Aside: string(plan.Accept)},
	}
	if plan.There != nil {
		items = append(items, Item{Label: "Change what " + plan.Name + " accepts", Aside: string(plan.AcceptThere)})
	}
	return items
}

// hasOnlyBookkeeping reports whether no tool reads any of the files that change on the machine.
func (m machine) hasOnlyBookkeeping() bool {
	return !slices.ContainsFunc(m.plan.Changes, func(change core.Change) bool { return !isBookkeeping(change) })
}

// linkDetails returns the screens for each machine's new rules, and then for each machine's files.
func (a Author) linkDetails(plan *linker.Plan, withBookkeeping bool) (pages []Screen) {
	var changes []Screen
	for _, m := range a.machines(plan) {
		if grant := m.newGrant(); grant != nil {
			rules := m.Rules(grant)
			rules.Title += " " + m.where
			rules.Step = StepRules
			pages = append(pages, rules)
		}
		if len(m.plan.Changes) > 0 && (withBookkeeping || !m.hasOnlyBookkeeping()) {
			files := m.Changes(m.plan, false)
			files.Title += " " + m.where
			files.Step = StepChanges
			changes = append(changes, files)
		}
	}
	return append(pages, changes...)
}

func (a Author) linkTerms(plan *linker.Plan, again bool) Screen {
	screen := Screen{Title: "A link to " + plan.Name, Step: StepTerms}
	if plan.Unlinks() {
		screen.Title = "Remove the link to " + plan.Name
	}
	text := &screen.Text
	if again {
		text.add(0, markCaution, span{strong, previewOutdated})
	}
	a.addTermsAndNotes(text, plan)
	return screen
}

// foundOnBoth lists the coding agents that were found on each machine.
func (a Author) foundOnBoth(plan *linker.Plan) (text Text) {
	for _, m := range a.machines(plan) {
		if m.plan.Operation != record.Setup {
			continue
		}
		text.heading("Found " + m.where)
		for _, target := range m.plan.Found {
			m.addTarget(&text, target)
		}
		if len(m.plan.Found) == 0 {
			text.addLines(0, plain, "No coding agent. People can still be messaged, and `relay init` connects an agent later.")
		}
	}
	return text
}

func (a Author) addTermsAndNotes(text *Text, plan *linker.Plan) {
	for _, term := range plan.Terms {
		text.bullet(term)
	}
	for _, note := range plan.Notes {
		text.add(0, markCaution, a.prose(plain, note)...)
	}
}

// LinkConsent asks once for both machines.
func (a Author) LinkConsent(plan *linker.Plan) Screen {
	screen := Screen{Mode: Consent, Title: "Your consent", Prompt: "Make these changes?"}
	a.addTermsAndNotes(&screen.Text, plan)
	for _, m := range a.machines(plan) {
		asked := *m.plan
		asked.Grant = m.newGrant()
		var text Text
		if m.hasOnlyBookkeeping() && len(m.plan.Changes) > 0 {
			asked.Changes = nil
			text.bullet("Only relay's own files change: " + m.listChanges() + ".")
		}
		if text = append(text, m.Consent(&asked).Text...); len(text) > 0 {
			screen.Text.heading(m.title)
			screen.Text = append(screen.Text, text...)
		}
	}
	return screen
}

// listChanges names each of the machine's changes, within a sentence.
func (m machine) listChanges() string {
	var changes []string
	for _, change := range m.plan.Changes {
		changes = append(changes, strings.TrimSpace(actionMarks[change.Action].text)+" "+m.changedPath(change))
	}
	return strings.Join(changes, ", ")
}

// Linking is shown while a link's plan is applied.
func (a Author) Linking(plan *linker.Plan) Screen {
	return Screen{Mode: Wait, Title: "Making the changes", Prompt: "Waiting for " + plan.Name}
}

// LinkSummary says how a link's plan ended. With full, it also lists each change and rule, for a
// person who has seen no preview. checkErrors are those of the ping that followed.
func (a Author) LinkSummary(result *linker.Plan, full bool, checkErrors []error) Screen {
	screen := Screen{Title: linkHeadline(result), KeyLabel: "finish", noWayBack: true}
	text := &screen.Text
	if result.Down != nil {
		a.addError(text, 0, markBad, result.Down)
	}
	for _, err := range checkErrors {
		a.addError(text, 0, markCaution, err)
	}
	a.addTermsAndNotes(text, result)
	for _, m := range a.machines(result) {
		if part := m.summary(full); len(part) > 0 {
			text.heading(m.title)
			*text = append(*text, part...)
		}
	}
	a.addLinkNextSteps(text, result)
	return screen
}

func linkHeadline(result *linker.Plan) string {
	switch {
	case result.Down != nil:
		return "The link to " + result.Name + " is saved, but it is down"
	case !result.OK():
		return "Partly done: some files need you"
	case result.Unlinks():
		return "The link to " + result.Name + " is removed"
	case result.Invitation != "":
		return result.Name + " is invited"
	case result.State != api.LinkUp:
		return "The link to " + result.Name + " is saved"
	}
	return "Linked to " + result.Name
}

func (m machine) summary(full bool) (text Text) {
	if full {
		m.addOutcomes(&text, m.plan)
		for _, change := range m.plan.Changes {
			text.add(0, actionMarks[change.Action], span{plain, m.changedPath(change)})
		}
		addGrants(&text, newlyConnected(m.plan))
	} else {
		for _, report := range withoutRepairable(m.plan.Reports) {
			if !report.OK() || report.Tool == ownTool && len(report.Notes) > 0 {
				m.addReport(&text, report, markGood)
			}
		}
	}
	if m.plan.Messages > 0 && len(m.plan.Changes) > 0 {
		text.addLines(0, plain, plural(m.plan.Messages, "stored message")+" deleted.")
	}
	var steps []string
	for _, one := range newlyConnected(m.plan) {
		steps = append(steps, one.Next...)
	}
	if len(steps) > 0 {
		text.gap()
	}
	for _, step := range slices.Compact(steps) {
		text.add(0, markBullet, m.prose(plain, step)...)
	}
	return text
}

func (a Author) addLinkNextSteps(text *Text, result *linker.Plan) {
	if result.Unlinks() {
		return
	}
	text.heading("Next")
	if result.Invitation != "" {
		text.addLines(0, plain, "Run this on the other machine, with its own name for this one. It works once, within a day, so pass it on privately.")
		text.addLines(0, code, "relay link NAME --join "+result.Invitation)
		return
	}
	a.addProse(text, 0, "`relay agents` lists who is there, and `relay send NAME@"+result.Name+" TEXT` writes to one of them.")
	if result.NameThere != "" {
		there := Author{Host: result.HostThere}
		there.addProse(text, 0, "On "+result.Name+", that is `relay send NAME@"+result.NameThere+" TEXT`.")
	}
}
