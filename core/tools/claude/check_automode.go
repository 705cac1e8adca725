package claude

import (
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// classifiesAllShell returns the strongest layer that suspends shell allow rules in auto mode. Any
// layer can, even under a stronger false, but a project has no say in how auto mode decides.
func (all layers) classifiesAllShell() (tool.Layer, bool) {
	const key = "autoMode.classifyAllShell"
	on := where(all.withoutProject(), func(layer tool.Layer) bool { return layer.At(key).IsTrue() }).strongest(key)
	return on, on.Exists()
}

func (all layers) disablesAutoMode() bool {
	return all.strongest("permissions.disableAutoMode").Exists() || all.strongest("disableAutoMode").Exists()
}

func (all layers) mayStartInAutoMode() bool {
	mode := all.strongest("permissions.defaultMode")
	return (!mode.Exists() || permissionMode(mode.Str) == autoMode) && !all.disablesAutoMode()
}

// mayStartInAutoMode reports whether a login's sessions may start in auto mode, which is the default.
func (c *Checker) mayStartInAutoMode(settingsPath string, userSettings []byte) bool {
	all, _ := c.layersOf(settingsPath, userSettings)
	return all.mayStartInAutoMode()
}

// checkAutoMode reports the setting that suspends our rules in auto mode. It is a fault if sessions
// start in that mode, and otherwise a warning.
func checkAutoMode(all layers) []problem.Finding {
	layer, on := all.classifiesAllShell()
	if !on || all.disablesAutoMode() {
		return nil
	}
	found := fault(layer, "auto-mode-classifies",
		`"autoMode.classifyAllShell" is on, so in auto mode our rules are suspended, and a classifier may block any read or reply.`,
		`remove "autoMode.classifyAllShell"`)
	if !all.mayStartInAutoMode() {
		found.Level = problem.Warning
	}
	return []problem.Finding{found}
}
