package jsonfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checkOtherSetup refuses a file that another relay folder has set up. Each setup would take
// the other's entries for the person's, and neither could restore the file.
func (f *onDisk) checkOtherSetup() error {
	for _, entry := range f.relayEntries(f.text) {
		other, connected := f.ConnectedByOther(f.Tool, entry.parse(f.Host).Probe)
		for _, theirs := range connected {
			sameFolder := slices.ContainsFunc(f.folders, func(ours string) bool { return disk.SameFile(theirs, ours) })
			if sameFolder || f.leadsIntoHomeOf(theirs) {
				return tool.SetUpElsewhere(f.path(), other)
			}
		}
	}
	return nil
}

// parse returns the probe and the socket that a relay hook or rule names.
func (e Entry) parse(h host.Host) grant.Hook {
	named, isHook := grant.ParseHook(e.Text, h.Home())
	if !isHook {
		named.Speller, _ = grant.ParseRule(e.Text, h.Home())
	}
	return named
}

// leadsIntoHomeOf reports whether a symlink leads out of this home to the file, in the home that
// holds another setup's folder.
func (f *onDisk) leadsIntoHomeOf(folder string) bool {
	ours, _ := f.View.Resolve(f.Host.Home())
	theirs, _ := f.View.Resolve(filepath.Dir(folder))
	return disk.Within(f.target, theirs) && !disk.Within(f.target, ours)
}

// checkOtherEntries reports the relay entries that are not this setup's, once for each probe.
func (p *planner) checkOtherEntries(f *onDisk, result revision) (findings []problem.Finding) {
	reported := map[string]bool{}
	for _, entry := range record.Without(p.relayEntries(result.text), p.entries...) {
		switch named := entry.parse(p.Host); {
		case reported[named.Probe] || named.Probe == p.Choices.Probe:
		case !host.IsProgram(named.Probe):
			reported[named.Probe] = true
			findings = append(findings, f.missingProbe(named))
		case named.Bare:
			reported[named.Probe] = true
			findings = append(findings, f.agentRelayHook(named.Probe))
		}
	}
	// Agent Relay may have written the very hook that setup would.
	if p.Choices.ExternalProbe && len(record.Without(ofKind(p.entries, Hook), result.ours...)) > 0 {
		findings = append(findings, f.agentRelayHook(p.Choices.Probe))
	}
	return findings
}

func (f *onDisk) missingProbe(named grant.Hook) problem.Finding {
	found := problem.Finding{
		Level: problem.Warning, Code: "entry-without-probe", Path: f.path(),
		Cause: fmt.Sprintf("A relay hook or rule names %s, which is not on this machine.", named.Probe),
		Hint:  "If another machine shares this file, run `relay init --portable` there. If not, `relay init --adopt` removes those entries.",
	}
	if named.Bare {
		found.Level = problem.Fault
		found.Cause = fmt.Sprintf("A relay hook runs %s, which is not on this machine, so %s shows an error at every start.", named.Probe, f.Tool.Title)
	}
	return found
}

func (f *onDisk) agentRelayHook(probe string) problem.Finding {
	return problem.Finding{
		Level: problem.Warning, Code: "agent-relay-hook", Path: f.path(),
		Cause: fmt.Sprintf("Agent Relay's own hook is already installed (%s). It stays, and Agent Relay may write rules of its own.", probe),
		Hint:  fmt.Sprintf("If Agent Relay does all that you need in %s, run `relay disable %s`.", f.Tool.Title, f.Tool.ID),
	}
}

// noteWhatStays lists the relay entries that a removal leaves in text.
func (f File) noteWhatStays(text []byte, report *tool.Report) {
	stay := f.relayEntries(text)
	if len(stay) == 0 {
		return
	}
	report.Summary += "; relay entries from before setup stay"
	report.Notes = append(report.Notes, "These stay, as no record says that this setup added them. If they are relay's, `relay uninstall --adopt` removes them:")
	report.Notes = slices.Concat(report.Notes, lines(stay), lines(f.relaySettings(text)))
}

// noteCommands tells the planner which hooks stay in a file. A portable hook of ours is left
// out: it is there for every machine, and does nothing where the probe is missing.
func (p *planner) noteCommands(f *onDisk, text []byte) {
	for _, groups := range gjson.GetBytes(text, "hooks").Map() {
		for _, command := range commandsUnder(groups) {
			if hook, _ := grant.ParseHook(command, p.Host.Home()); hook.Home == "" || hook.Bare {
				p.Commands[command] = f.path()
			}
		}
	}
}

// leaveToOriginalHome handles a symlink that leads from a copied home into the original home.
// The entries in that file belong to the original home's setup.
func (p *planner) leaveToOriginalHome(f *onDisk, wanted bool, report *tool.Report) error {
	p.disown(f)
	if wanted {
		return problem.New(f.path(), errors.New("it leads into "+p.CopiedFrom+", which this home is a copy of"),
			"Point the link at this home's own file, then run the command again.")
	}
	report.Outcome, report.Summary = tool.Skipped, "left alone: it leads into "+p.CopiedFrom
	return nil
}

// disown forgets what a copied record says of a file, whose entries are the original home's.
func (p *planner) disown(f *onDisk) {
	f.recorded, f.isRecorded = Memory{}, false
	for _, folder := range f.folders {
		delete(p.intent, folder)
		delete(p.final, folder)
	}
}
