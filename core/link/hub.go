package link

import (
	"errors"
	"os"
	"path/filepath"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// HubName is the file name of the program that holds the embedded server.
const HubName = "relay-hub"

// FindHub returns the hub that was installed with this program.
func FindHub(h host.Host) (string, error) {
	for _, path := range []string{filepath.Join(filepath.Dir(h.Executable), HubName), h.LookPath(HubName)} {
		if host.IsProgram(path) {
			return path, nil
		}
	}
	return "", problem.New("", errors.New(HubName+" is neither beside relay nor on the PATH"),
		"It comes in every package of relay, and with `make install`. Install relay again, or put it in "+filepath.Dir(h.Executable)+".")
}

// LocateHub returns the hub to run for a link. A package manager removes the recorded one with the old
// version's folder. The hub of the person's latest command then takes its place, or the one on the
// link's PATH, or the last one that ran, to which LocateHub keeps a hard link.
func LocateHub(folder host.Folder, via Via, latest string) string {
	kept := filepath.Join(HubDir(folder), HubName)
	for _, path := range []string{via.Hub, latest, host.Host{Env: via.Shell.Env}.LookPath(HubName)} {
		if !host.IsProgram(path) {
			continue
		}
		if target, err := filepath.EvalSymlinks(path); err == nil && !disk.SameFile(target, kept) && makeHubDir(folder) == nil {
			_ = os.Remove(kept)
			_ = os.Link(target, kept) // it fails for another user's file, or on another disk
		}
		return path
	}
	if host.IsProgram(kept) {
		return kept
	}
	return via.Hub
}

// makeHubDir fails if the last link has been removed, so that it never brings Dir back.
func makeHubDir(folder host.Folder) error {
	if err := os.Mkdir(HubDir(folder), 0o700); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}
