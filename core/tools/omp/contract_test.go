package omp_test

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/omp"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:      omp.ID,
		Prepare: func(h *tooltest.Home) { h.Write(".omp/agent/config.yml", "{}\n") },
	})
}

func TestFolder(t *testing.T) {
	for _, c := range []struct{ variables, existing, want string }{
		{"", "", "~/.omp/agent"},
		{"PI_CONFIG_DIR=.mine", "", "~/.mine/agent"},
		{"OMP_PROFILE=work PI_PROFILE=old PI_CODING_AGENT_DIR=/shared", ".omp/log", "~/.omp/profiles/work/agent"},
		{"OMP_PROFILE=default PI_CODING_AGENT_DIR=/shared", ".omp/log", "/shared"},
		{"PI_CODING_AGENT_DIR=/shared", "", "~/.omp/agent"}, // someone who has only Pi
	} {
		h := host.Host{Env: append(strings.Fields(c.variables), "HOME="+t.TempDir())}
		if c.existing != "" {
			testkit.Write(t, filepath.Join(h.Home(), c.existing), "")
		}
		if got := h.Short(omp.New().Folder(h)); got != c.want {
			t.Errorf("with %q it is %s, want %s", c.variables, got, c.want)
		}
	}
}
