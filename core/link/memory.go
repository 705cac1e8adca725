package link

import (
	"encoding/json"
	"os"
	"path/filepath"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Memory is what the relay has learned about a link that it dials, and must still know after a restart.
// Only the relay writes it, and only `relay link` writes the Config.
type Memory struct {
	AcceptThere api.Accept `json:"acceptThere,omitempty"` // as the other end last said
	Refusal     Refusal    `json:"refusal,omitzero"`

	// These come from the person's latest command.
	AgentSocket string `json:"agentSocket,omitempty"` // their SSH_AUTH_SOCK
	Hub         string `json:"hub,omitempty"`
}

// Refusal is a login that was refused.
type Refusal struct {
	Credentials string         `json:"credentials"` // a digest of all that the login depended on
	Error       *problem.Error `json:"error"`
}

func memoryPath(folder host.Folder, id string) string {
	return filepath.Join(HubDir(folder), id+".json")
}

// LoadMemory returns the zero value if the link has none that can be read.
func LoadMemory(folder host.Folder, id string) (m Memory) {
	data, err := disk.ReadFile(memoryPath(folder, id), maxConfigFile)
	if err != nil || json.Unmarshal(data, &m) != nil {
		return Memory{}
	}
	return m
}

// SaveMemory replaces a link's Memory.
func SaveMemory(folder host.Folder, id string, m Memory) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := makeHubDir(folder); err != nil {
		return err
	}
	return write(memoryPath(folder, id), data)
}

// RemoveMemory deletes the Memory of a link that is gone.
func RemoveMemory(folder host.Folder, id string) {
	_ = os.Remove(memoryPath(folder, id)) // one that stays is never read
}
