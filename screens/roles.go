package screens

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
)

// FreeRolesText follows AgentsText with the roles that nobody has, and how to take one.
func (th Theme) FreeRolesText(h host.Host, directory api.Agents, width int) string {
	if len(directory.FreeRoles) == 0 {
		return ""
	}
	var text Text
	for _, free := range directory.FreeRoles {
		state := "free"
		if free.Paused {
			state = "free, and paused"
		}
		text.add(0, span{}, span{plain, fmt.Sprintf("The role @%s (%s in %s) is %s.", free.Name, free.Kind, h.Short(free.Folder), state)})
	}
	Author{Host: h}.addProse(&text, 0, "Give a session a role with `relay rename NAME ROLE`, or by naming it so in its own tool.")
	return "\n" + strings.Join(th.render(text, width), "\n") + "\n"
}
