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

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// HubName is the file name of the program that holds the embedded server.
	HubName = "relay-hub"

	maxRecord = 1 << 20
)

// ErrSelf refuses a link whose two ends are one relay.
var ErrSelf = errors.New("both ends of this link are the same relay")

// Dir holds the records and the hub's data. It exists only while there is a link.
func Dir(folder host.Folder) string { return filepath.Join(string(folder), "links") }

// HubDir is where the hub keeps what is on its way. Losing it loses no message.
func HubDir(folder host.Folder) string { return filepath.Join(Dir(folder), "hub") }

// Path is the file of a link's record.
func Path(folder host.Folder, name string) string { return filepath.Join(Dir(folder), name+".json") }

// FindHub returns the hub that was installed with this program.
func FindHub(h host.Host) (string, error) {
	for _, path := range []string{filepath.Join(filepath.Dir(h.Executable), HubName), h.LookPath(HubName)} {
		if host.IsProgram(path) {
			return path, nil
		}
	}
	return "", problem.New("", errors.New(HubName+" is neither beside relay nor on the PATH"),
		"It comes in the same archive as relay, and with `make install`. Put it in "+filepath.Dir(h.Executable)+".")
}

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

// Load reads a link's record. If there is none, the error is one for disk.IsAbsent.
func Load(folder host.Folder, name string) (Config, error) {
	if err := CheckName(name); err != nil {
		return Config{}, err
	}
	path := Path(folder, name)
	data, err := disk.ReadFile(path, maxRecord)
	if disk.IsAbsent(err) {
		return Config{}, problem.New("", noSuchLink(name), "See `relay links`.")
	}
	if err != nil {
		return Config{}, problem.New(path, err, "Make it readable.")
	}
	r, err := Decode(data)
	if err != nil {
		return Config{}, problem.New(path, err, "Upgrade relay here, or run `relay unlink "+name+"` and link again.")
	}
	r.Name = name
	return r, nil
}

type noSuchLink string

func (name noSuchLink) Error() string { return fmt.Sprintf("there is no link called %q", string(name)) }
func (noSuchLink) Unwrap() error      { return fs.ErrNotExist }

// Encode returns the bytes of a record's file.
func (r Config) Encode() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // it holds only strings and a date of ours
	return append(data, '\n')
}

// Decode is the reverse of Encode.
func Decode(data []byte) (r Config, err error) {
	if err := json.Unmarshal(data, &r); err != nil {
		return Config{}, err
	}
	if r.Version != recordVersion {
		return Config{}, fmt.Errorf("the link's record has format %d, and this relay reads %d", r.Version, recordVersion)
	}
	return r, r.Check()
}

// Find returns one end of the link that has an id, if it is in the folder and can be read.
func Find(folder host.Folder, id string, end End) (Config, bool) {
	for _, name := range Names(folder) {
		if r, err := Load(folder, name); err == nil && r.ID == id && r.End == end {
			return r, true
		}
	}
	return Config{}, false
}

// checkFor refuses a record that the folder's relay could not use, or whose other end it has.
func (r Config) checkFor(folder host.Folder) error {
	if _, found := Find(folder, r.ID, r.End.Other()); found {
		return problem.New("", ErrSelf, "Sessions that share a relay need no link: see `relay agents`.")
	}
	return r.Check()
}

// Save writes a record, in place of any of its name. A running relay notices within a second.
func Save(folder host.Folder, r Config) error {
	if err := r.checkFor(folder); err != nil {
		return err
	}
	if err := replace(Path(folder, r.Name), r.Encode()); err != nil {
		return problem.New(Path(folder, r.Name), err, "Make room there, or make the folder writable, and try again.")
	}
	return nil
}

func replace(path string, data []byte) error {
	if err := disk.EnsureFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, disk.Sync(file), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Dir(path))
}

// Remove deletes a link's record, and with the last link all of Dir. It tells the other end nothing.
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
