package core

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// ProbeSignature is a text that every build of this program contains, because of this constant. With
// the record, it tells an older copy of ours from a file that someone has put in its place, so it must never change.
const ProbeSignature = "agent-relay-setup: this program is also the probe"

// maxProbe bounds what is read of a probe, in bytes.
const maxProbe = 256 << 20

// isOurProbe reports whether the file at path is a copy that setup made.
func (b *builder) isOurProbe(path string) bool {
	return slices.Contains(b.intent.Probes, path) && b.View.Kind(path) == disk.File && holdsSignature(path)
}

// holdsSignature looks for ProbeSignature in the second half of a file first. The linker puts the
// strings there, after the code, so an uninstall reads 2 MB in place of 10 and takes 2 ms less.
func holdsSignature(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	middle := min(info.Size(), maxProbe) / 2
	return disk.SearchRange(path, ProbeSignature, 1, middle, maxProbe) != nil || disk.Search(path, ProbeSignature, 1, middle) != nil
}

// installProbe plans our copy of the running program, and the folders that its relay needs.
func (b *builder) installProbe() error {
	for _, probe := range b.intent.Probes {
		b.RemoveTempFiles(probe, host.FolderNote(probe))
	}
	switch b.operation {
	case record.Disable:
		return b.keepProbeReadingRecord()
	case record.Uninstall:
		return nil // once an uninstall has begun, every release's probe refuses to work anyway
	case record.Setup:
	}
	b.checkHomeOwner()
	path := b.choices.Probe
	b.plan.stopRelay = b.SetUp && (b.stored.Unfinished != "" || path != b.stored.Choices.Probe || b.choices.Socket != b.stored.Choices.Socket)
	if b.formerFolder != "" {
		b.plan.stopRelay = true
		b.own.Findings = append(b.own.Findings, problem.Drift("home-moved", b.Folder.Settings(), "The home folder, or relay's own, has moved since setup."))
	}
	if b.choices.ExternalProbe {
		b.useExternalProbe(path)
		return nil
	}

	if other, _, exists := b.OtherSetup(path); exists && b.View.Kind(host.FolderNote(path)) == disk.File && !b.isOurProbe(path) {
		return problem.New(path, errors.New("this is the probe of another relay setup, in "+string(other)),
			"Nothing was changed. Set AGENT_RELAY_INSTALL_DIR to another folder, then run the command again.")
	}
	if !disk.CanRunFrom(filepath.Dir(path)) {
		return problem.New(filepath.Dir(path), errors.New("its file system is mounted noexec, so the probe could not run there"),
			"Nothing was changed. Set AGENT_RELAY_INSTALL_DIR to a folder from which programs may run, then run the command again.")
	}
	b.own.Outcome, b.own.Summary = tool.Unchanged, "built in"
	if err := b.copyProgram(path); err != nil {
		return err
	}
	b.intent.Sockets = record.Union(b.intent.Sockets, b.choices.Socket)
	b.final.Sockets = []string{b.choices.Socket}
	for _, dir := range b.relayFolders() {
		b.MakeFolders(dir)
	}
	return b.writeFolderNote(path)
}

// keepProbeReadingRecord updates the probe in a disable that saves the record in a newer version.
// The probe of an earlier release would refuse that record, and every session would lose its messages.
func (b *builder) keepProbeReadingRecord() error {
	// A run that did not finish may have stopped between saving the record and copying the probe.
	mayBeTooOld := b.stored.Outdated || b.stored.Unfinished != ""
	if !mayBeTooOld || b.choices.ExternalProbe || !b.isOurProbe(b.choices.Probe) {
		return nil
	}
	b.plan.stopRelay = true // the running relay is the old probe too
	b.own.Summary = "updated, to read the newer record"
	return b.copyProgram(b.choices.Probe)
}

func (b *builder) useExternalProbe(path string) {
	b.checkExternalSocket()
	b.own.Outcome, b.own.Summary = tool.Unchanged, "external; relay neither starts nor removes it"
	b.final.Sockets = nil
	if !host.IsProgram(path) {
		b.own.Findings = append(b.own.Findings, problem.Finding{
			Level: problem.Fault, Code: "probe-missing", Path: path,
			Cause: "There is no program at the external probe's path, so the hook fails at every start.",
			Hint:  "Install Agent Relay's probe there, or run `relay init` with --probe PATH or --built-in-probe.",
		})
	}
}

// copyProgram plans to copy the running program to path, unless the same bytes are there.
func (b *builder) copyProgram(path string) error {
	program := b.Host.Executable
	if state, err := b.View.Stamp(program); err != nil || !state.Exists() {
		return problem.New(program, cmp.Or(err, fs.ErrNotExist), "relay copies its own file as the probe. Start it again.")
	}
	installed, err := b.View.Stamp(path)
	if installed.Mode&0o100 != 0 && disk.SameBytes(path, program) {
		return nil
	}
	drift := problem.Drift("probe-missing", path, "The probe is gone.")
	if b.isOurProbe(path) {
		drift = problem.Drift("probe-outdated", path, "The probe is from another build of relay, or cannot be run.")
		installed, err = b.View.Load(path, maxProbe) // a roll-back needs its bytes
	} else if installed.Exists() {
		return notOurs(path)
	}
	if err != nil {
		return problem.New(path, err, "Make it readable, or set AGENT_RELAY_INSTALL_DIR to another folder.")
	}
	b.own.Outcome = tool.Connected
	b.own.Findings = append(b.own.Findings, drift)
	b.plan.stopRelay = b.SetUp
	b.intent.Probes = record.Union(b.intent.Probes, path)
	b.Put(path, installed, disk.State{Kind: disk.File, Mode: 0o755, Source: program}, edit.Opaque, "a copy of this program, which the hook and rules name")
	return nil
}

func notOurs(path string) error {
	return problem.New(path, errors.New("a file that setup did not put is in the way"),
		"Nothing was changed. Move it away, or set AGENT_RELAY_INSTALL_DIR to another folder; to use it as the probe, pass --probe.")
}

// relayFolders returns the folders that the built-in relay runs in.
func (b *builder) relayFolders() []string {
	if b.choices.ExternalProbe || b.removesAll() {
		return nil
	}
	return []string{b.Folder.Run(), filepath.Dir(b.choices.Socket)}
}

// folderNote returns the file that goes beside a probe which is installed outside relay's folder,
// and that names the folder.
func folderNote(folder host.Folder) disk.State {
	return disk.NewFile([]byte(string(folder)+"\n"), 0o600)
}

// isOurNote reports whether a probe's note names relay's folder, where it is or where it was.
// A copied home does not record a probe outside itself, so that probe stays the original home's.
func (b *builder) isOurNote(probe string, note disk.State) bool {
	movedWithUs := b.formerFolder != "" && slices.Contains(b.stored.Probes, probe)
	wasOurs := movedWithUs && bytes.Equal(note.Data, folderNote(b.formerFolder).Data)
	return wasOurs || bytes.Equal(note.Data, folderNote(b.Folder).Data)
}

// writeFolderNote tells a probe that is installed elsewhere where relay's folder is.
func (b *builder) writeFolderNote(probe string) error {
	bin, _ := b.View.Resolve(filepath.Dir(probe))
	if own, _ := b.View.Resolve(string(b.Folder)); filepath.Dir(bin) == own {
		return nil
	}
	path := host.FolderNote(probe)
	state, err := b.View.Load(path, maxProbe)
	switch {
	case err == nil && bytes.Equal(state.Data, folderNote(b.Folder).Data):
	case err != nil || state.Exists() && !b.isOurNote(probe, state):
		return notOurs(path)
	default:
		if b.own.Outcome == tool.Unchanged {
			b.own.Findings = append(b.own.Findings, problem.Drift("probe-outdated", path, "The probe cannot find relay's folder."))
		}
		b.Put(path, state, folderNote(b.Folder), edit.Text, "tells the probe where relay's folder is")
	}
	return nil
}

func (b *builder) checkHomeOwner() {
	if !ownsHome(b.Host) {
		b.warn("home-of-another-user", b.Host.Home(), "This home folder is another user's, and the new files in it will not be theirs.", "Run relay as the folder's owner.")
	}
}

// checkExternalSocket warns when Agent Relay hands out commands that the rules do not spell.
func (b *builder) checkExternalSocket() {
	if socket := announcedSocket(b.Host); socket != "" && socket != b.choices.Socket {
		b.warn("socket-differs", "", "Agent Relay says that its socket is "+socket+", and the rules name another, so its commands will ask.",
			"Run `relay init --socket "+grant.Quote(socket)+"`.")
	}
}
