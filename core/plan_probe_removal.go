package core

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// dropProbes removes each probe of ours that is no longer chosen, unless a hook of the person's runs it.
func (b *builder) dropProbes() {
	b.final.Probes = nil
	for _, path := range b.intent.Probes {
		inUse := path == b.choices.Probe && b.operation != record.Uninstall
		if inUse || !b.complete {
			b.final.Probes = append(b.final.Probes, path)
			continue
		}
		if note, err := b.View.Load(host.FolderNote(path), maxProbe); err == nil && b.isOurNote(path, note) {
			b.Put(host.FolderNote(path), note, disk.State{}, edit.Opaque, "the probe's note of relay's folder")
		}
		state, _ := b.View.Stamp(path) // an unreadable file is not known to be ours
		outcome, summary := tool.Kept, "left in place: it is not the file that setup put there"
		switch holder := b.hookNaming(path); {
		case !state.Exists():
			continue
		case !b.isOurProbe(path):
		case holder != "":
			b.final.Probes = append(b.final.Probes, path)
			summary = fmt.Sprintf("the probe stays, because a hook of yours in %s names it", b.Host.Short(holder))
		default:
			outcome, summary = tool.Removed, "removed"
			b.Put(path, state, disk.State{}, edit.Opaque, "the probe")
		}
		if b.operation == record.Uninstall {
			b.own.Path = path
			b.own.Outcome, b.own.Summary = outcome, summary
		} else if outcome == tool.Kept {
			b.own.Notes = append(b.own.Notes, b.Host.Short(path)+": "+summary+".")
		}
	}
	if b.operation == record.Uninstall && !b.complete && b.SetUp {
		b.own.Outcome, b.own.Summary = tool.Kept, "stays for the retry, with the records and backups"
	}
}

// hookNaming returns a settings file that will still have a hook which runs the probe, or "".
func (b *builder) hookNaming(probe string) string {
	// People quote a path in many ways, and write the home folder as ~ or $HOME.
	unquote := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace
	expand := strings.NewReplacer("~/", b.Host.Home()+"/", "$HOME/", b.Host.Home()+"/", "${HOME}/", b.Host.Home()+"/").Replace
	named := regexp.MustCompile(`(^|[\s;&|(=])` + regexp.QuoteMeta(strings.ToValidUTF8(unquote(probe), "")))
	for _, command := range slices.Sorted(maps.Keys(b.Commands)) {
		if named.MatchString(unquote(command)) || named.MatchString(unquote(expand(unquote(command)))) {
			return b.Commands[command]
		}
	}
	return ""
}
