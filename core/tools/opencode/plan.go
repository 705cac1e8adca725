package opencode

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// planner adds to ownfile what Agent Relay's own setup does: a marker that turns the plugin off,
// and setting a stranger's file aside.
type planner struct {
	*tool.Draft[state]
	plugin
	report tool.Report
}

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	p := planner{Draft: tool.NewDraft[state](env, want)}
	if want.Connected || p.Stored.Plugin != nil {
		p.plugin = inspect(env, want.Choices, want.Found)
		p.Sweep(p.Path, p.markerPath())
		if err := p.plan(); err != nil {
			p.Steps, p.report = nil, p.Refusal(err)
		}
		p.Reports = append(p.Reports, p.report)
	}
	return p.Result(describeGrant(want.Choices))
}

func (p *planner) folder() string { return filepath.Dir(p.Path) }
func (p *planner) config() string { return filepath.Dir(p.folder()) }

func (p *planner) plan() error {
	switch {
	case p.Err != nil:
		return p.Err
	case p.Connected:
		return p.connect()
	case p.Operation == record.Setup && p.marker.Exists():
		p.report = p.Report(tool.Skipped, "turned off")
		return nil
	}
	return p.release()
}

func (p *planner) connect() error {
	const hint = "Move it away, then run the command again."
	file := p.Copy
	movesAside := p.Author == ownfile.Stranger && !p.upstream && !p.Current()
	if movesAside || p.upstream {
		file.Author, file.State = ownfile.Nobody, disk.State{}
	}
	switch err := file.Obstacle(); {
	case p.marker.Exists() && p.marker.Kind != disk.File:
		return problem.New(p.markerPath(), disk.ErrNotRegular, hint)
	case movesAside && p.setAside.Exists():
		return problem.New(p.setAsidePath(), errors.New("this name is taken, so the "+pluginName+" beside it cannot be set aside"), hint)
	case err != nil && !p.upstream:
		return err
	}
	if err := p.Writable(); err != nil && p.marker.Exists() {
		return err
	}

	entry := p.entry()
	p.Put(p.markerPath(), p.marker, disk.State{}, edit.Opaque, "the sign that the plugin is turned off")
	if movesAside {
		entry.SetAside = true
		p.Move(p.Path, p.setAsidePath(), p.Copy.State, "someone else's "+pluginName+", set aside")
	}
	final := entry
	p.report = p.Report(tool.Unchanged, "Agent Relay's own plugin, left in place")
	if !p.upstream {
		p.report, final.Plugins = file.Connect(&p.Writes)
		var err error
		if final.Windows, err = p.connectWindow(); err != nil {
			return err
		}
	}
	entry.Windows = record.Union(entry.Windows, final.Windows...)
	entry.Plugins = record.Union(entry.Plugins, final.Plugins...)
	p.Intent.Plugin, p.Final.Plugin = &entry, &final
	p.annotate(movesAside)
	return nil
}

// annotate adds what the person should know of a connected plugin.
func (p *planner) annotate(movedAside bool) {
	report := &p.report
	if movedAside {
		report.Notes = append(report.Notes, fmt.Sprintf("Another file has the plugin's name. It is set aside as %s, and comes back at disable or uninstall.", filepath.Base(p.setAsidePath())))
	}
	if report.Outcome == tool.Unchanged {
		report.Findings = append(report.Findings, p.checkVersion2()...)
	} else if !disk.IsFolder(filepath.Join(p.config(), "node_modules")) {
		report.Notes = append(report.Notes, "With any plugin present, OpenCode 1's next start fetches a package from npm. Offline, that one start waits about 80 seconds.")
	}
	switch {
	case isUnsafe(p.Text) && p.Author == ownfile.Setup:
		report.Findings = []problem.Finding{unsafePlugin(p.Path)} // in place of "outdated"
	case isUnsafe(p.Text) && p.Author == ownfile.Person:
		report.Findings = append(report.Findings, unsafeEditedPlugin(p.Path))
	}
	report.Findings = append(report.Findings, tool.RulesWithheld("an OpenCode whose shell is set to ask", p.Choices.Speller())...)
	if !p.upstream {
		report.Findings = append(report.Findings, p.checkSettings()...)
	}
}

// entry returns the record's entry. What was first found is never noted a second time.
func (p *planner) entry() pluginState {
	entry := pluginState{
		Folder: p.folder(), PluginExisted: p.Author != ownfile.Nobody, MarkerExisted: p.marker.Exists(),
		PluginsFolderExisted: p.View.Kind(p.folder()) != disk.Absent,
	}
	if p.Stored.Plugin != nil {
		entry = *p.Stored.Plugin
	}
	if _, saved := p.Original(entry.Marker); entry.MarkerExisted && p.marker.Exists() && !saved {
		entry.Marker, entry.MarkerMode = p.SaveOriginal(p.marker.Data), uint32(p.marker.Mode.Perm())
	}
	return entry
}

func (p *planner) release() error {
	entry := *p.Stored.Plugin
	p.report, entry.Plugins = p.Release(&p.Writes)
	if p.report.Error != nil {
		return p.report.Error
	}
	var err error
	if entry.Windows, err = p.releaseWindow(); err != nil {
		return err
	}
	entry.SetAside = entry.SetAside && p.setAside.Exists()
	if entry.SetAside && p.report.Outcome == tool.Kept {
		p.report.Notes = append(p.report.Notes, fmt.Sprintf("%s stays, as its old name is taken.", p.Host.Short(p.setAsidePath())))
	} else if entry.SetAside {
		entry.SetAside = false
		p.report.Outcome, p.report.Summary = tool.Restored, "restored exactly"
		p.Move(p.setAsidePath(), p.Path, p.setAside, "the file that setup set aside")
	}
	p.settleMarker(*p.Stored.Plugin)
	if err := p.Writable(); err != nil && len(p.Steps) > 0 {
		return err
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
	case !disk.IsFolder(p.folder()): // nothing is recreated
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
