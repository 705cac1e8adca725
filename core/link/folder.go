package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const maxConfigFile = 1 << 20

// errSelf refuses a link whose two ends are one relay.
var errSelf = errors.New("both ends of this link are the same relay")

// Dir holds the configs and the hub's data. It exists only while there is a link.
func Dir(folder host.Folder) string { return filepath.Join(string(folder), "links") }

// HubDir is where the hub keeps its queues, and the relay its logins and each link's Memory. Losing it
// loses no message: the sender's store has a copy.
func HubDir(folder host.Folder) string { return filepath.Join(Dir(folder), "hub") }

// LoginsPath is the file of the recent logins over ssh, which a relay that restarts must still count.
func LoginsPath(folder host.Folder) string { return filepath.Join(HubDir(folder), "logins.json") }

// Path is the file of a link's config.
func Path(folder host.Folder, name string) string { return filepath.Join(Dir(folder), name+".json") }

// Names lists the links, in order.
func Names(folder host.Folder) (names []string) {
	for _, path := range disk.List(Dir(folder)) {
		if name, ok := strings.CutSuffix(filepath.Base(path), ".json"); ok && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Load reads a link's config. If there is none, disk.IsAbsent is true of the error.
func Load(folder host.Folder, name string) (Config, error) {
	if err := CheckName(name); err != nil {
		return Config{}, err
	}
	path := Path(folder, name)
	data, err := disk.ReadFile(path, maxConfigFile)
	if disk.IsAbsent(err) {
		return Config{}, problem.New("", noSuchLink(name), "See `relay links`.")
	}
	if err != nil {
		return Config{}, problem.New(path, err, "Make it readable.")
	}
	c, err := Decode(data)
	if err != nil {
		return Config{}, problem.New(path, err, "Upgrade relay here, or run `relay unlink "+name+"` and link again.")
	}
	c.Name = name
	return c, nil
}

type noSuchLink string

func (name noSuchLink) Error() string { return fmt.Sprintf("there is no link called %q", string(name)) }
func (noSuchLink) Unwrap() error      { return fs.ErrNotExist }

// Encode returns the bytes of a config's file.
func (c Config) Encode() []byte {
	data, _ := json.MarshalIndent(c, "", "  ") // it holds only strings and a date of ours
	return append(data, '\n')
}

// Decode is the reverse of Encode.
func Decode(data []byte) (c Config, err error) {
	if err := json.Unmarshal(data, &c); err != nil {
		return Config{}, err
	}
	if c.Version != configVersion {
		return Config{}, fmt.Errorf("the link's config has format %d, and this relay reads %d", c.Version, configVersion)
	}
	return c, c.Check()
}

// Find returns one end of the link that has an id, if it is in the folder and can be read.
func Find(folder host.Folder, id string, end End) (Config, bool) {
	for _, name := range Names(folder) {
		if c, err := Load(folder, name); err == nil && c.ID == id && c.End == end {
			return c, true
		}
	}
	return Config{}, false
}

// checkFor refuses a config that the folder's relay could not use, or whose other end is in the
// same folder.
func (c Config) checkFor(folder host.Folder) error {
	if _, found := Find(folder, c.ID, c.End.Other()); found {
		return problem.New("", errSelf, "Sessions that share a relay need no link: see `relay agents`.")
	}
	return c.Check()
}

// Save writes a config, replacing any of the same name. A running relay notices within a second.
func Save(folder host.Folder, c Config) error {
	if err := c.checkFor(folder); err != nil {
		return err
	}
	if err := write(Path(folder, c.Name), c.Encode()); err != nil {
		return problem.New(Path(folder, c.Name), err, "Make room there, or make the folder writable, and try again.")
	}
	return nil
}

// write replaces a config file atomically, and first removes the temporary file that a killed write may have left.
func write(path string, data []byte) error {
	if err := disk.EnsureFolder(filepath.Dir(path)); err != nil {
		return err
	}
	before, err := disk.Load(path, maxConfigFile)
	if err != nil {
		return err
	}
	if failure := (txn.Runner{}).Finish([]txn.Change{
		{Op: txn.Discard, Path: txn.Temp(path)},
		{Op: txn.Write, Path: path, Before: before, After: disk.NewFile(data, 0o600)},
	}); failure != nil {
		return failure.Cause
	}
	return nil
}

// Remove deletes a link's config, and with the last link all of Dir. It tells the other end nothing.
func Remove(folder host.Folder, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if err := os.Remove(Path(folder, name)); err != nil && !disk.IsAbsent(err) {
		return problem.New(Path(folder, name), err, "Remove it by hand.")
	}
	if len(Names(folder)) > 0 {
		return disk.SyncFolder(Dir(folder))
	}
	return os.RemoveAll(Dir(folder))
}
