package relay

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
)

// Otherwise `relay verify` would take a plugin's own call for a command that ran.
func TestEveryRouteOfAToolIsKnownAsOne(t *testing.T) {
	for _, route := range routes {
		_, path, _ := strings.Cut(route.pattern, " ")
		if isTools := strings.HasPrefix(path, "/{tool}/") || path == "/preview"; api.IsToolCall(path) != isTools {
			t.Errorf("%s: IsToolCall is not %v", path, isTools)
		}
	}
}
