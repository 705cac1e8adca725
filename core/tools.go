package core

import (
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// ToolInfo describes a coding tool that relay can connect.
type ToolInfo struct {
	ID         string // as a Request and Disable name it
	Title      string
	Program    string // its command
	Joins      string // a sentence on when a session can first be messaged
	Options    []tool.Option
	Proves     bool // Verify covers it
	MultiLogin bool // Survey.Login adds a folder to it
}

// ToolInfos describes every tool, in the order of the screens.
func ToolInfos() []ToolInfo {
	var infos []ToolInfo
	for _, t := range tools.All {
		info := t.Info()
		_, proves := t.(verify.Tool)
		_, multiLogin := t.(tool.MultiLogin)
		infos = append(infos, ToolInfo{
			ID: info.ID, Title: info.Title, Program: info.Program, Joins: info.Joins, Options: info.Options,
			Proves: proves, MultiLogin: multiLogin,
		})
	}
	return infos
}
