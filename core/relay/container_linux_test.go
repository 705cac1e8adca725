package relay_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

func TestARelayInAnotherPidNamespaceNamesTheCause(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	r.openCode("claude-api opencode-web", "a idle")
	r.stop()

	relay := exec.Command("/bin/sh", "-c", `mount -t proc proc /proc && exec "$0" relay serve`, r.Probe)
	relay.Env = append([]string{"PATH=/usr/bin:/bin"}, r.host.Env...)
	relay.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS}
	err := relay.Start()
	if os.IsPermission(err) {
		t.Skip("only root may make a pid namespace")
	}
	testkit.Must(t, err)
	defer func() {
		_ = relay.Process.Kill()
		_ = relay.Wait()
	}()
	r.eventually("the relay", r.listening)

	for _, name := range []string{"claude-api", "opencode-web"} {
		r.refused(r.person("alice").try(client.Draft{To: name, Text: "hi"}), "in a container", "relay init --yes")
	}
	api.fails(r.Post("/send?to=alice", "hi"), "not_a_session", "in a container")
}
