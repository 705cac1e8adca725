package remote

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
)

// AgentVariable names the socket of the person's ssh agent.
const AgentVariable = "SSH_AUTH_SOCK"

const (
	agentTimeout = time.Second
	maxKeyList   = 1 << 20
)

// listKeys is the agent protocol's SSH_AGENTC_REQUEST_IDENTITIES. It asks for public keys only, and no agent prompts for it.
var listKeys = []byte{0, 0, 0, 1, 11}

// WithAgent returns the shell with another agent's socket, if that exists.
func (s Shell) WithAgent(socket string) Shell {
	if disk.Exists(socket) {
		s.Env = slices.DeleteFunc(slices.Clone(s.Env), func(entry string) bool { return strings.HasPrefix(entry, AgentVariable+"=") })
		s.Env = append(s.Env, AgentVariable+"="+socket)
	}
	return s
}

// Credentials returns a text that changes when a refused login may have become possible: with the agent,
// with its keys, and with the files in ~/.ssh. It opens none of those files.
func (s Shell) Credentials() string {
	var text strings.Builder
	socket := s.getenv(AgentVariable)
	fmt.Fprintf(&text, "%s %x\n", socket, agentKeys(socket))
	if home := s.getenv("HOME"); home != "" {
		for _, path := range disk.List(filepath.Join(home, ".ssh")) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				fmt.Fprintln(&text, path, info.Mode(), info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return text.String()
}

// agentKeys returns an agent's list of keys as it came, or nil if no agent answers.
func agentKeys(socket string) []byte {
	conn, err := net.DialTimeout("unix", socket, agentTimeout)
	if err != nil {
		return nil
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(agentTimeout)) // it fails only when the write will
	var size uint32
	if _, err := conn.Write(listKeys); err != nil || binary.Read(conn, binary.BigEndian, &size) != nil {
		return nil
	}
	list, _ := io.ReadAll(io.LimitReader(conn, int64(min(size, maxKeyList))))
	return list
}
