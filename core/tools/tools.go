// Package tools is the one list of coding tools.
package tools

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/copilot"
	"agentrelay.invalid/relay/core/tools/gemini"
	"agentrelay.invalid/relay/core/tools/kilo"
	"agentrelay.invalid/relay/core/tools/omp"
	"agentrelay.invalid/relay/core/tools/opencode"
	"agentrelay.invalid/relay/core/tools/pi"
	"agentrelay.invalid/relay/core/tools/qwen"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// All are the tools that relay can connect, in the order of its screens.
var All = tool.List{
	claude.Tool{},
	codex.New(),
	opencode.New(),
	pi.New(),
	copilot.New(),
	kilo.New(),
	omp.New(),
	qwen.New(),
	gemini.New(),
}

// IDs returns the id of each tool.
func IDs() []string { return All.IDs() }

// Infos describes each tool.
func Infos() (infos []tool.Info) {
	for _, t := range All {
		info := t.Info()
		_, info.Proves = t.(verify.Tool)
		_, info.MultiLogin = t.(tool.MultiLogin)
		infos = append(infos, info)
	}
	return infos
}

// ByID returns the tool with an id, or nil.
func ByID(id string) tool.Tool { return All.ByID(id) }

// SessionTokens returns what the environment says of the session that a command runs in. One
// tool may have been started from another, so there can be several.
func SessionTokens(h host.Host) (tokens []string) {
	for _, t := range All {
		if token := h.Getenv(t.Info().SessionVariable); token != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// Named returns the tool that a person typed the name of, or a usage error that lists the tools.
func Named(name string) (tool.Tool, error) {
	if t := ByID(strings.ToLower(strings.TrimSpace(name))); t != nil {
		return t, nil
	}
	ids := IDs()
	last := len(ids) - 1
	return nil, problem.Usage(fmt.Sprintf("unknown tool %q", name), "The tools are "+strings.Join(ids[:last], ", ")+" and "+ids[last]+".")
}
