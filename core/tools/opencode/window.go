package opencode

import (
	"path/filepath"

	"agentrelay.invalid/relay/assets"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

// windowPlugin runs in each window of OpenCode 2, which looks for such a file only in a folder of
// its own. The service that runs the plugin knows nothing of windows.
var windowPlugin = ownfile.File{
	Name: "plugins/agent-relay-window/tui.js", Noun: "window plugin", Code: "window-plugin", Header: assets.WindowHeader,
	Note: "tells the plugin which conversation an OpenCode 2 window shows",
	Text: func(grant.Speller) []byte { return assets.WindowPlugin() },
}

// connectWindow adds the window plugin to the plugin's report, and returns the texts to record.
func (p *planner) connectWindow() ([]string, error) {
	if err := p.window.Obstacle(); err != nil {
		return nil, err
	}
	report, texts := p.window.Connect(&p.Writes)
	if p.report.Outcome == tool.Unchanged {
		p.report.Outcome = report.Outcome
		p.report.Findings = append(p.report.Findings, report.Findings...)
	}
	return texts, nil
}

// releaseWindow returns the texts to record.
func (p *planner) releaseWindow() ([]string, error) {
	report, texts := p.window.Release(&p.Writes)
	if report.Error != nil {
		return nil, report.Error
	}
	if report.Outcome == tool.Removed { // after --adopt, no record lists its folder
		p.OwnFolders = append(p.OwnFolders, filepath.Dir(report.Path))
	}
	if report.Outcome == tool.Kept {
		p.report.Notes = append(p.report.Notes, p.Host.Short(filepath.Dir(report.Path))+" is "+report.Summary+".")
	}
	return texts, nil
}
