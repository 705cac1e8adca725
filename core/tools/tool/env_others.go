package tool

import (
	"errors"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// OtherSetup returns the relay folder and the record of the setup that installed a probe. One user
// can have several setups, with different values of AGENT_RELAY_HOME. It returns false if the probe
// is this setup's own, or if the other setup is gone.
func (e Env) OtherSetup(probe string) (host.Folder, record.Record, bool) {
	if probe == "" {
		return "", record.Record{}, false
	}
	folder := host.FolderOfProbe(probe)
	other, err := record.Load(folder)
	return folder, other, err == nil && !disk.SameFile(string(folder), string(e.Folder))
}

// ConnectedByOther returns the relay folder of the OtherSetup that installed a probe, and the
// tool's folders that are connected by that setup.
func (e Env) ConnectedByOther(info Info, probe string) (folder host.Folder, connected []string) {
	folder, other, exists := e.OtherSetup(probe)
	state := info.NewState()
	if !exists || other.Parts[info.ID].Decode(state) != nil {
		return "", nil
	}
	return folder, state.Folders()
}

// SetUpElsewhere returns the error for a file that another setup has written to.
func SetUpElsewhere(path string, other host.Folder) error {
	return problem.New(path, errors.New("another relay setup, in "+string(other)+", has connected it"),
		"Use that one by setting AGENT_RELAY_HOME to its folder, or uninstall it that way first.")
}

// InOriginalHome reports whether a path leads into the home that this one is a copy of.
func (e Env) InOriginalHome(path string) bool {
	if e.CopiedFrom == "" {
		return false
	}
	target, _ := e.View.Resolve(path)
	original, _ := e.View.Resolve(e.CopiedFrom)
	home, _ := e.View.Resolve(e.Host.Home())
	nestedCopy := disk.Within(home, original) && disk.Within(target, home)
	return disk.Within(target, original) && !nestedCopy
}

// SharedWithOriginal reports whether a path in a copied home leads, through a symlink, to the
// same place as it does in the original home.
func (e Env) SharedWithOriginal(path string) bool {
	below, inHome := strings.CutPrefix(path, e.Host.Home()+"/")
	if e.CopiedFrom == "" || !inHome {
		return false
	}
	here, _ := e.View.Resolve(path)
	there, _ := e.View.Resolve(filepath.Join(e.CopiedFrom, below))
	return here != "" && here == there
}
