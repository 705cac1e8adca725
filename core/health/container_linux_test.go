package health_test

import (
	"bufio"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

const (
	// inContainer runs a command that sees only its own processes, and the same home folder.
	inContainer = "unshare --map-current-user --pid --fork --kill-child --mount-proc "
	// withMounts runs a command that may mount, unseen by any other.
	withMounts = "unshare --map-root-user --mount "
)

func (h *home) needs(prefix string) {
	if output, err := h.command(prefix + "true").CombinedOutput(); err != nil && !testkit.InCI() {
		h.Skipf("needs namespaces: %s", output)
	}
}

func TestARelayThatAContainerStartedIsNamedAndReplaced(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.needs(inContainer)
	session := h.startSession()
	container := h.command("exec " + inContainer + "sh -c 'relay send -n \\#notes kept >/dev/null; echo started; read _'")
	input, err := container.StdinPipe()
	testkit.Must(t, err)
	output, err := container.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, container.Start())
	defer container.Wait() //nolint:errcheck // it ends with its input
	defer input.Close()
	_, err = bufio.NewReader(output).ReadString('\n')
	testkit.Must(t, err)

	h.wantFaults("relay-elsewhere")
	h.must("relay init --yes")
	h.wantFaults()
	session.converse("outside")
	h.contains(h.must(inContainer+"relay log '#notes' --threads"), "kept")
	h.contains(h.exits(1, h.command(inContainer+"relay status")), "outside this container")

	h.must(inContainer + "relay uninstall --yes")
	h.wantUninstalled()
}

func TestAFullDiskIsNamed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.needs(withMounts)
	h.write(h.dir+"/script", `
mkdir small
mount -t tmpfs -o size=48m,mode=700 none small
export AGENT_RELAY_HOME=$HOME/small/relay
relay init --yes >/dev/null
trap 'relay uninstall --yes >/dev/null' EXIT
cat /dev/zero >small/filler 2>/dev/null || true
if relay status --json; then exit 1; fi
if relay send -n '#notes' refused; then exit 1; fi
rm small/filler
relay status >/dev/null
relay send -n '#notes' stored
`)
	h.must("relay uninstall --yes")
	h.contains(h.must(withMounts+"sh -e script"), "disk-full")
}
