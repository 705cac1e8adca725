package opencode

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// markerSuffix names a file beside the plugin, which says that the person turned the plugin off.
// Agent Relay's own setup follows the same convention.
const markerSuffix = ".off"

// planner wraps kit's plan for the plugin with the plan for the marker.
type planner struct {
	*tool.ResultBuilder[state]
	kit    kit.Tool
	config string // OpenCode's folder
	plugin ownfile.OnDisk
	marker disk.State
}

// Plan implements tool.Tool. OpenCode gets one report, and a refusal leaves all of its files unchanged.
func (t Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	p := planner{ResultBuilder: tool.NewResultBuilder[state](env, want), kit: t.Tool}
	if want.Connected || p.Stored.Entry != nil {
		p.config = append(p.Stored.Folders(), want.Found.Paths()...)[0]
		p.plugin = t.FilesIn(env, want.Choices, p.config)[0]
		p.RemoveTempFiles(p.plugin.Path, p.markerPath())
		if err := p.plan(); err != nil {
			p.Steps, p.Reports = nil, []tool.Report{p.plugin.Refusal(err)}
			p.Intent, p.Final = p.Stored, p.Stored
			clear(p.Originals) // the marker stays where it is
		}
	}
	return p.Result(t.Grant(env, want.Choices))
}

func (p *planner) markerPath() string { return p.plugin.Path + markerSuffix }

func (p *planner) plan() (err error) {
	p.marker, err = ownfile.Load(p.Env, p.markerPath())
	switch err = cmp.Or(p.plugin.Err, err); {
	case err != nil:
		return err
	case p.Connected:
		return p.connect()
	case p.Operation == record.Setup && p.marker.Exists():
		p.Reports = []tool.Report{p.plugin.Report(tool.Skipped, "turned off")}
		return nil
	}
	return p.release()
}

// planFiles has kit write or remove the plugins, starting from an entry of the record.
func (p *planner) planFiles(from *entry) error {
	env := p.Env
	env.State = record.PartOf(state{from})
	result := p.kit.Plan(env, p.Want)
	if i := slices.IndexFunc(result.Reports, func(r tool.Report) bool { return r.Error != nil }); i >= 0 {
		return result.Reports[i].Error
	}
	p.Add(result.Writes)
	p.Reports, p.Intent, p.Final = result.Reports, tool.StateOf[state](result.Intent), tool.StateOf[state](result.Final)
	return nil
}

func (p *planner) connect() error {
	if p.marker.Exists() && p.marker.Kind != disk.File {
		return problem.New(p.markerPath(), disk.ErrNotRegular, ownfile.MoveItAway)
	}
	if err := p.plugin.Writable(); err != nil && p.marker.Exists() {
		return err
	}
	entry := p.firstFound()
	p.Put(p.markerPath(), p.marker, disk.State{}, edit.Opaque, "the sign that the plugin is turned off")
	if p.plugin.OfOtherProduct {
		p.Reports = []tool.Report{p.plugin.Report(tool.Unchanged, "Agent Relay's own plugin, left in place")}
		p.Intent.Entry, p.Final.Entry = entry, entry
	} else if err := p.planFiles(entry); err != nil {
		return err
	}
	p.annotate(&p.Reports[0])
	return nil
}

// firstFound returns the record's entry, which a first setup fills with what it finds in the folder.
func (p *planner) firstFound() *entry {
	folder := filepath.Dir(p.plugin.Path)
	found := entry{
		Folder: folder, PluginExisted: p.plugin.Author != ownfile.Nobody, MarkerExisted: p.marker.Exists(),
		PluginsFolderExisted: p.View.Kind(folder) != disk.Absent,
	}
	if p.Stored.Entry != nil {
		found = *p.Stored.Entry
	}
	if _, saved := p.Original(found.Marker); found.MarkerExisted && p.marker.Exists() && !saved {
		found.Marker, found.MarkerMode = p.SaveOriginal(p.marker.Data), uint32(p.marker.Mode.Perm())
	}
	return &found
}

// release plans to disconnect OpenCode, for a disable or an uninstall.
func (p *planner) release() error {
	if err := p.planFiles(p.Stored.Entry); err != nil {
		return err
	}
	p.leaveMarker(*p.Stored.Entry, &p.Reports[0])
	if err := p.plugin.Writable(); err != nil && len(p.Steps) > 0 {
		return err
	}
	if p.Operation == record.Uninstall {
		p.Final.Entry = nil
	}
	return nil
}

// leaveMarker writes the marker when the plugin is turned off. An uninstall puts it as it was first found.
func (p *planner) leaveMarker(found entry, report *tool.Report) {
	original, saved := p.Original(found.Marker)
	turnedOff := p.Operation != record.Uninstall && !p.Choices.ExternalProbe &&
		(p.Operation == record.Disable || len(found.Plugins) > 0)
	switch {
	case !disk.IsFolder(found.Folder): // a folder that the person deleted is not made again
	case !p.marker.Exists() && saved:
		p.Put(p.markerPath(), p.marker, disk.NewFile(original, fs.FileMode(found.MarkerMode)), edit.Opaque, "the marker that was there before setup")
	case !p.marker.Exists() && turnedOff:
		p.Put(p.markerPath(), p.marker, disk.NewFile(nil, 0o600), edit.Opaque, "the sign that you turned the plugin off")
	case p.Operation != record.Uninstall || p.marker.Kind != disk.File || found.MarkerExisted:
	case found.PluginExisted:
		report.Notes = append(report.Notes, p.Host.Short(p.markerPath())+" stays: a plugin of that name was there before setup.")
	default:
		p.Put(p.markerPath(), p.marker, disk.State{}, edit.Opaque, "the sign that the plugin is turned off")
	}
}
