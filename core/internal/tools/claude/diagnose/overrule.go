package diagnose

import (
	"slices"
	"sync"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/tools/claude/bashrule"
)

// Overruled reports whether the settings of a session keep our allow rules from deciding a
// command: an ask or deny rule matches it, or such rules are suspended. The session was started
// in the host's working folder.
func Overruled(h host.Host, settingsPath, line string, autoMode bool) bool {
	sources := stack(append(sharedSources(h), load([]string{settingsPath}, user)...))
	if _, locked := sources.only(managed).isOn("allowManagedPermissionRulesOnly"); locked {
		return true
	}
	if _, classified := sources.classifiesAllShell(); classified && autoMode {
		return true
	}
	command := sync.OnceValue(func() bashrule.Command { return bashrule.NewCommand(line) })
	rules := slices.Concat(sources.gather("permissions.ask"), sources.gather("permissions.deny"))
	return slices.ContainsFunc(rules, func(rule string) bool { return bashrule.Parse(rule).Stops(command()) })
}
