package opencode

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// planner plans the plugins folder.
type planner struct {
	*tool.Draft[state]
	pluginDir
	report tool.Report
}

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	p := planner{Draft: tool.NewDraft[state](env, want)}
	if want.Connected || p.Stored.Plugin != nil {
		p.pluginDir = inspect(env, want.Found)
		p.plan()
	}
	return p.Result(grant(want.Choices))
}

func (p *planner) plan() {
	p.report = tool.Report{Tool: ID, Title: title, Path: p.plugin()}
	p.Sweep(p.plugin(), p.markerPath())
	err := p.err
	switch {
	case err != nil:
	case p.Connected:
		err = p.connect()
	case p.Operation == record.Setup && p.marker.Exists():
		p.report.Outcome, p.report.Summary = tool.Skipped, "turned off"
	default:
		err = p.release()
	}
	if err != nil {
		p.report.Refuse(err)
	}
	p.Reports = append(p.Reports, p.report)
}

func (p *planner) connect() error {
	text := pluginText(p.Choices)
	current := p.file.Kind == disk.File && p.file.Same(p.file.With(text))
	writes := !current && p.author != person && p.author != upstream
	if err := p.obstacle(writes); err != nil {
		return err
	}
	entry := p.entry()
	p.Put(p.markerPath(), p.marker, disk.State{}, edit.Opaque, "the sign that the plugin is turned off")

	p.report.Outcome, p.report.Summary = tool.Unchanged, "plugin"
	final := entry
	switch {
	case writes:
		p.report.Outcome = tool.Connected
		entry.SetAside = entry.SetAside || p.author == stranger
		entry.Plugins = record.Union(entry.Plugins, disk.Digest(text))
		final.SetAside, final.Plugins = entry.SetAside, []string{disk.Digest(text)}
		p.write(text)
	case p.author == upstream:
		p.report.Summary = "Agent Relay's own plugin, left in place"
		p.report.Findings = p.upstreamFindings()
	case p.author == person && !current:
		p.report.Summary = "plugin, with your edits"
		p.report.Findings = p.editedFindings(p.Host, p.Choices)
	}
	if _, err := p.Choices.Speller().Rules(); err != nil {
		p.report.Findings = append(p.report.Findings, tool.RulesWithheld("an OpenCode whose shell is set to ask", err))
	}
	p.Intent.Plugin, p.Final.Plugin = &entry, &final
	return nil
}

func (p *planner) obstacle(writes bool) error {
	const hint = "Move it away, then run the command again."
	switch {
	case p.marker.Exists() && p.marker.Kind != disk.File:
		return problem.New(p.markerPath(), disk.ErrNotRegular, hint)
	case writes && p.author == unclaimed:
		return p.inTheWay()
	case writes && p.author == stranger && p.setAside.Exists():
		return problem.New(p.setAsidePath(), errors.New("this name is taken, so the "+pluginName+" beside it cannot be set aside"), hint)
	case writes || p.marker.Exists():
		return p.writable()
	}
	return nil
}

// inTheWay refuses a plugin that another setup wrote, or this one before its records were lost.
func (p *planner) inTheWay() error {
	if other, _, exists := p.OtherSetup(p.probeNamed()); exists {
		return tool.SetUpElsewhere(p.plugin(), other)
	}
	return problem.New(p.plugin(), errors.New("a file that setup did not write is in the way"),
		"It starts like relay's plugin, but no record says so. If it is, run `relay init --adopt`; if not, move it away.")
}

// entry returns the record's entry. What was first found is never noted a second time.
func (p *planner) entry() pluginState {
	entry := pluginState{
		Folder: p.folder, PluginExisted: p.file.Exists(), MarkerExisted: p.marker.Exists(),
		PluginsFolderExisted: p.View.Kind(p.folder) != disk.Absent,
	}
	if p.Stored.Plugin != nil {
		entry = *p.Stored.Plugin
	}
	if _, saved := p.Original(entry.Marker); entry.MarkerExisted && p.marker.Exists() && !saved {
		entry.Marker, entry.MarkerMode = p.SaveOriginal(p.marker.Data), uint32(p.marker.Mode.Perm())
	}
	return entry
}

func (p *planner) write(text []byte) {
	before, after := disk.State{}, disk.NewFile(text, 0o600)
	drift := finding.Drift("plugin-missing", p.plugin(), "The plugin is gone.")
	switch p.author {
	case setup:
		before, after = p.file, p.file.With(text)
		drift = p.outdated()
	case stranger:
		p.Move(p.plugin(), p.setAsidePath(), p.file, "someone else's "+pluginName+", set aside")
		p.report.Notes = append(p.report.Notes, fmt.Sprintf("Another file has the plugin's name. It is set aside as %s, and comes back at disable or uninstall.", filepath.Base(p.setAsidePath())))
	}
	if !disk.IsFolder(filepath.Join(filepath.Dir(p.folder), "node_modules")) {
		p.report.Notes = append(p.report.Notes, "With any plugin present, OpenCode 1's next start fetches a package from npm. Offline, that one start waits about 80 seconds.")
	}
	p.report.Findings = append(p.report.Findings, drift)
	p.Put(p.plugin(), before, after, edit.Text, "the plugin that hands messages to OpenCode sessions")
}

func (p *planner) release() error {
	entry := *p.Stored.Plugin
	planned := len(p.Steps)
	free := p.author == nobody || p.author == setup
	switch p.author {
	case nobody:
		p.report.Outcome, p.report.Summary = tool.Skipped, "already gone"
	case setup:
		p.report.Outcome, p.report.Summary = tool.Removed, "removed"
		p.Put(p.plugin(), p.file, disk.State{}, edit.Opaque, "relay's plugin")
	case unclaimed:
		p.report.Outcome, p.report.Summary = tool.Kept, "left in place: this setup did not write it"
		p.report.Notes = append(p.report.Notes, tool.AdoptNote)
	default:
		p.report.Outcome, p.report.Summary = tool.Kept, "left in place: it is yours"
	}
	waiting := entry.SetAside && p.setAside.Exists()
	if waiting && free {
		p.report.Outcome, p.report.Summary = tool.Restored, "restored exactly"
		p.Move(p.setAsidePath(), p.plugin(), p.setAside, "the file that setup set aside")
	} else if waiting {
		p.report.Notes = append(p.report.Notes, fmt.Sprintf("%s stays, as its old name is taken.", p.Host.Short(p.setAsidePath())))
	}
	p.settleMarker(entry)
	if err := p.writable(); err != nil && len(p.Steps) > planned {
		p.Steps = p.Steps[:planned]
		return err
	}

	entry.SetAside = waiting && !free
	if p.author != person {
		entry.Plugins = nil
	}
	p.Final.Plugin = &entry
	if p.Operation == record.Uninstall {
		p.Final.Plugin = nil
	}
	return nil
}

// settleMarker leaves the sign that the plugin is off, or at uninstall puts it as it was found.
func (p *planner) settleMarker(entry pluginState) {
	original, saved := p.Original(entry.Marker)
	turnedOff := p.Operation != record.Uninstall && !p.Choices.ExternalProbe &&
		(p.Operation == record.Disable || len(entry.Plugins) > 0)
	switch {
	case !disk.IsFolder(p.folder): // nothing is recreated
	case !p.marker.Exists() && saved:
		p.Put(p.markerPath(), p.marker, disk.NewFile(original, fs.FileMode(entry.MarkerMode)), edit.Opaque, "the marker that was there before setup")
	case !p.marker.Exists() && turnedOff:
		p.Put(p.markerPath(), p.marker, disk.NewFile(nil, 0o600), edit.Opaque, "the sign that you turned the plugin off")
	case p.Operation != record.Uninstall || p.marker.Kind != disk.File || entry.MarkerExisted:
	case entry.PluginExisted:
		p.report.Notes = append(p.report.Notes, fmt.Sprintf("%s stays: a plugin of that name was there before setup.", p.Host.Short(p.markerPath())))
	default:
		p.Put(p.markerPath(), p.marker, disk.State{}, edit.Opaque, "the sign that the plugin is turned off")
	}
}
