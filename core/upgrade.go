package core

import (
	"slices"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// buildIDLimit is how far into a program the linker puts its build ID, which is a digest of the whole.
const buildIDLimit = 32 << 10

// ProbeIsAnotherBuild reports whether setup installed the probe from another build than the running one.
// It is quick enough to ask before every command.
func ProbeIsAnotherBuild(h host.Host) bool {
	stored, _ := record.Load(host.FolderOf(h)) // the command itself reports a missing or damaged record
	probe := stored.Choices.Probe
	return slices.Contains(stored.Probes, probe) && host.IsProgram(probe) && !disk.SameStart(probe, h.Executable, buildIDLimit)
}
