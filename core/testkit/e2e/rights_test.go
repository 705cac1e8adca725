//go:build e2e

package e2e

import (
	"fmt"

	"agentrelay.invalid/relay/core/api"
)

// awaitRights waits until `relay agents` lists a session with some rights.
func (o *office) awaitRights(name string, want api.Rights) {
	o.t.Helper()
	o.until(fmt.Sprintf("%s to have the rights %q", name, want), func() bool {
		agent := o.agent(name)
		return agent.Name == name && agent.Rights == want
	})
}
