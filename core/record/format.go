package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// Product names this program in everything that it stores.
	Product = "agent-relay-setup"

	// The versions that this release writes. It reads every earlier one too.
	settingsVersion = 3
	rulesVersion    = 1

	uninstallHint = "Run `relay uninstall` without --yes and choose what to remove. After that you can set up again."

	// MaxSize bounds a record: room for several thousand logins.
	MaxSize = 16 << 20
)

// ErrDamaged marks a record that cannot be read, as opposed to a foreign or newer one.
var ErrDamaged = errors.New("the record is damaged")

// Load reads core-settings.json, and refuses a record that was saved in another folder. If there is
// no such file, the error satisfies disk.IsAbsent.
func Load(folder host.Folder) (Record, error) {
	data, err := disk.ReadFile(folder.Settings(), MaxSize)
	if err != nil {
		return Record{}, err
	}
	r, err := DecodeSettings(folder.Settings(), data)
	if then, moved := r.movedFrom(folder); err == nil && moved {
		return Record{}, problem.New(string(folder), errors.New("relay was set up in "+string(then)+", and has been moved or copied here"), "Run `relay init --yes`.")
	}
	return r, err
}

// DecodeSettings parses core-settings.json, in any version so far. The path is for the error.
func DecodeSettings(path string, data []byte) (Record, error) {
	var file settingsFile
	if err := decode(path, data, settingsVersion, &file); err != nil {
		return Record{}, err
	}
	if file.Choices.Probe == "" || file.Choices.Socket == "" {
		return Record{}, Damaged(path, errors.New("it names no probe or no socket"))
	}
	if err := file.migrate(); err != nil {
		return Record{}, Damaged(path, err)
	}
	return file.record(), nil
}

// DecodeRules parses the rules file, for Record.WithRules. The path is for the error.
func DecodeRules(path string, data []byte) (json.RawMessage, error) {
	var file rulesFile
	if err := decode(path, data, rulesVersion, &file); err != nil {
		return nil, err
	}
	var lists map[string][]string
	if json.Unmarshal(file.Files, &lists) != nil || lists == nil {
		return nil, Damaged(path, errors.New("it has no list of files"))
	}
	return file.Files, nil
}

// EncodeSettings returns the bytes of core-settings.json.
func (r Record) EncodeSettings() []byte { return encode(r.file()) }

// EncodeRules returns the bytes of the rules file.
func (r Record) EncodeRules() []byte {
	return encode(rulesFile{header{Product, rulesVersion}, r.member(claude, rulesKey, "{}")})
}

func decode(path string, data []byte, newest int, into any) error {
	var head header
	if err := json.Unmarshal(data, &head); err != nil {
		return Damaged(path, err)
	}
	switch {
	case head.Product != Product:
		return problem.New(path, errors.New("this record belongs to another program"),
			"Set AGENT_RELAY_HOME to a folder of relay's own.")
	case head.Version > newest:
		return Newer(path, fmt.Sprintf("format %d; this one reads %d", head.Version, newest))
	case head.Version < 1:
		return Damaged(path, errors.New("it has no format version"))
	}
	if err := json.Unmarshal(data, into); err != nil {
		return Damaged(path, err)
	}
	return nil
}

// Newer returns the error for a record that only a later release can change safely. sign says how that shows.
func Newer(path, sign string) error {
	return problem.New(path, fmt.Errorf("a newer relay wrote this record (%s)", sign), "Upgrade relay and run the command again.")
}

// Missing returns the error for one of the record's two files that is gone while the other is there.
func Missing(path string) error {
	return problem.New(path, errors.New("the record is missing"), uninstallHint)
}

// Damaged returns the error for a record that cannot be read.
func Damaged(path string, cause error) error {
	return problem.New(path, fmt.Errorf("%w: %w", ErrDamaged, cause), uninstallHint)
}

func encode(file any) []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(edit.EncodeJSON(file)+"\n"), "", "  ") // what has just been encoded is valid
	return out.Bytes()
}
