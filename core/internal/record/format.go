package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
)

const (
	// Product names this program in everything that it stores.
	Product = "agent-relay-setup"
	version = 1

	guidedHint = "Run `relay uninstall` without --yes and choose what to remove. After that you can set up again."

	// MaxSize bounds a record: room for several thousand logins.
	MaxSize = 16 << 20
)

// ErrDamaged marks a record that cannot be read, as opposed to a foreign or newer one.
var ErrDamaged = errors.New("the record is damaged")

type header struct {
	Product string `json:"product"`
	Version int    `json:"version"`
}

type settingsFile struct {
	header
	Settings
}

type rulesFile struct {
	header
	Files map[string][]string `json:"files"`
}

// LoadSettings reads core-settings.json. Without one, the error satisfies disk.IsAbsent.
func LoadSettings(folder host.Folder) (Settings, error) {
	data, err := disk.ReadFile(folder.Settings(), MaxSize)
	if err != nil {
		return Settings{}, err
	}
	return DecodeSettings(folder.Settings(), data)
}

// DecodeSettings parses core-settings.json. The path is for the error.
func DecodeSettings(path string, data []byte) (Settings, error) {
	var file settingsFile
	if err := decode(path, data, &file); err != nil {
		return Settings{}, err
	}
	if file.Choices.Probe == "" || file.Choices.Socket == "" {
		return Settings{}, damaged(path, errors.New("it names no probe or no socket"))
	}
	return file.Settings, nil
}

// DecodeRules parses claude-permission-rules.json. The path is for the error.
func DecodeRules(path string, data []byte) (map[string][]string, error) {
	var file rulesFile
	if err := decode(path, data, &file); err != nil {
		return nil, err
	}
	if file.Files == nil {
		return nil, damaged(path, errors.New("it has no list of files"))
	}
	return file.Files, nil
}

// EncodeSettings returns the bytes of core-settings.json.
func (r Records) EncodeSettings() []byte {
	settings := r.Clone().Settings
	for _, list := range []*[]string{&settings.Choices.Tools, &settings.Choices.Logins, &settings.Choices.DeclinedLogins} {
		*list = append([]string{}, *list...) // [] rather than null
	}
	return encode(settingsFile{header{Product, version}, settings})
}

// EncodeRules returns the bytes of claude-permission-rules.json.
func (r Records) EncodeRules() []byte {
	return encode(rulesFile{header{Product, version}, cloneMap(r.Rules)})
}

func decode(path string, data []byte, into any) error {
	var head header
	if err := json.Unmarshal(data, &head); err != nil {
		return damaged(path, err)
	}
	switch {
	case head.Product != Product:
		return problem.New(path, errors.New("this record belongs to another program"),
			"Set AGENT_RELAY_HOME to a folder of relay's own.")
	case head.Version > version:
		return problem.New(path, fmt.Errorf("a newer relay wrote this record (format %d; this one reads %d)", head.Version, version),
			"Upgrade relay and run the command again.")
	case head.Version < 1:
		return damaged(path, errors.New("it has no format version"))
	}
	if err := json.Unmarshal(data, into); err != nil {
		return damaged(path, err)
	}
	return nil
}

// Missing is the error for a record that is gone while the other is there.
func Missing(path string) error {
	return problem.New(path, errors.New("the record is missing"), guidedHint)
}

func damaged(path string, cause error) error {
	return problem.New(path, fmt.Errorf("%w: %w", ErrDamaged, cause), guidedHint)
}

func encode(file any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(file) // strings, numbers and booleans always encode
	return out.Bytes()
}
