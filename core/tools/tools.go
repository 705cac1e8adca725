// Package tools lists the coding tools that relay can connect. Package tool defines what a tool is,
// package kit builds one from a description, and package tooltest is the contract that each must pass.
//
// Each tool has its own package, and they use the same file names for the same jobs:
//
//   - <id>.go describes the tool, and is the place to start.
//   - files*.go has the text of the files that setup writes.
//   - detect.go, plan.go and state.go do what kit does not do for this tool.
//   - settings*.go reads the person's settings as the tool does.
//   - rules*.go matches commands against permission rules as the tool does.
//   - check*.go finds the settings that defeat the setup, for the preview and `relay status`.
//   - hook*.go answers the tool's hooks. hook_reply.go is the hook that allows our commands.
//   - rights.go works out what a session may do without asking.
//   - session*.go finds the running sessions and hands them messages.
//   - verify*.go serves `relay verify`.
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
		_, info.Verifiable = t.(verify.Tool)
		_, info.MultiLogin = t.(tool.MultiLogin)
		infos = append(infos, info)
	}
	return infos
}

// ByID returns the tool with an id, or nil.
func ByID(id string) tool.Tool { return All.ByID(id) }

// SessionTokens returns the tool.Session tokens in a command's environment, which say in which session
// it runs. One tool may have been started from another, so there can be several.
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
