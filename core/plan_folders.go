package core

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// markerSuffix names an empty file beside a folder, which says that setup made that folder and
// those below it down to relay's folder. It covers the two moments when no record can:
// before the first is saved, and after the last is deleted.
const markerSuffix = ".made-by-relay"

// adoptLeftovers adds to the record the folders and the probe that earlier runs made, and that no record lists.
func (b *builder) adoptLeftovers() {
	own := string(b.Folder)
	var chain []string
	for dir := own; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		chain = append(chain, dir)
		if b.View.Kind(dir+markerSuffix) == disk.File {
			b.markers = append(b.markers, dir+markerSuffix)
			b.intent.Folders = record.Union(b.intent.Folders, chain...)
		}
	}
	if b.SetUp {
		return
	}
	// An uninstall may have kept the probe or the messages, or the record may be lost.
	probe := host.ProbeIn(own)
	b.intent.Probes = []string{probe}
	if !b.isOurProbe(probe) {
		b.intent.Probes = nil
	}
	keptMessages := b.View.Kind(b.Folder.Messages()) == disk.File ||
		slices.ContainsFunc(daemon.SetAsideFiles(b.Folder), func(file daemon.SetAsideFile) bool { return file.IsStore })
	if len(b.intent.Probes) > 0 || b.damage != nil || keptMessages {
		b.intent.Folders = record.Union(b.intent.Folders, own, filepath.Dir(probe), b.Folder.Run(), b.Folder.Originals())
		b.intent.Sockets = []string{b.Folder.Socket(b.Host.UID)}
	}
}

func (b *builder) makeOwnFolder() {
	if missing := b.View.Missing(string(b.Folder)); len(missing) > 0 && b.operation != record.Uninstall {
		b.putMarker(missing[0])
		b.MakeFolders(string(b.Folder))
	}
}

// markOwnFolders puts a marker beside the outermost of the folders that are removed after the record.
func (b *builder) markOwnFolders(removals []tool.Step) {
	if len(removals) > 0 && disk.Within(string(b.Folder), removals[len(removals)-1].Path) {
		b.putMarker(removals[len(removals)-1].Path)
	}
}

func (b *builder) putMarker(dir string) {
	if len(b.markers) == 0 {
		b.markers = []string{dir + markerSuffix}
		b.Put(b.markers[0], disk.State{}, disk.NewFile(nil, 0o600), edit.Opaque, "")
	}
}

// emptiedFolders plans to remove each folder that setup made and that steps leave empty,
// innermost first. relay's folder and the folders above it are returned separately, in own, because they
// can go only after the record and the messages. In an uninstall so is the links' folder, which holds messages too.
func (b *builder) emptiedFolders(steps []tool.Step) (folders, own []tool.Step) {
	gone, needed := b.goneAndNeeded(steps)
	made := record.Union(slices.Clone(b.intent.Folders), b.OwnFolders...)
	slices.Sort(made)
	b.final.Folders = nil
	for _, dir := range slices.Backward(made) {
		removal := tool.Step{Change: txn.Change{Op: txn.RemoveFolder, Path: dir}}
		if dir == b.Folder.Run() {
			removal.Note = "with the relay's socket and log, once it has been stopped"
		}
		switch {
		case needed[dir]:
			b.final.Folders = append(b.final.Folders, dir)
		case b.View.Kind(dir) != disk.Folder:
		case dir != b.Folder.Run() && slices.ContainsFunc(disk.List(dir), func(path string) bool { return !gone[path] }):
			b.final.Folders = append(b.final.Folders, dir)
			if b.removesAll() && !disk.Within(b.choices.Probe, dir) && !disk.Within(string(b.Folder), dir) {
				b.own.Notes = append(b.own.Notes, fmt.Sprintf("%s stays: setup made it, but it now holds other files.", b.Host.Short(dir)))
			}
		case b.removesAll() && dir == link.Dir(b.Folder), disk.Within(string(b.Folder), dir):
			gone[dir] = true
			own = append(own, removal)
		default:
			gone[dir] = true
			folders = append(folders, removal)
		}
	}
	slices.Reverse(b.final.Folders)
	return folders, own
}

// goneAndNeeded returns the paths that steps take away, and the folders that are needed afterwards.
func (b *builder) goneAndNeeded(steps []tool.Step) (gone, needed map[string]bool) {
	gone, needed = map[string]bool{}, map[string]bool{}
	need := func(dir string) {
		for ; !needed[dir]; dir = filepath.Dir(dir) {
			needed[dir] = true
		}
	}
	for _, path := range slices.Concat(b.TempFiles, b.markers, b.intent.Sockets, []string{b.Folder.Settings(), b.Folder.Rules()}) {
		gone[path] = true
	}
	for _, dir := range b.relayFolders() {
		need(dir)
	}
	if !b.removesAll() {
		need(string(b.Folder))
	}
	for _, step := range steps {
		if step.Op == txn.Delete || step.Op == txn.Discard || step.Op == txn.DiscardFolder {
			gone[step.Path] = true
		} else if step.Op != txn.MakeFolder {
			need(filepath.Dir(step.Path))
		}
	}
	return gone, needed
}
