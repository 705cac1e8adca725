//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
)

const (
	isolatedVariable = "RELAY_E2E_ISOLATED"
	farAddress       = "10.77.0.2"
	sshdProgram      = "/usr/sbin/sshd"
)

// isolated reports whether the test runs in network, mount and process namespaces of its own.
// If not, it runs the test there, and the caller has nothing left to do.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	if os.Geteuid() != 0 {
		t.Skip("sshd and network namespaces need root")
	}
	// The shell is the first process, and so reaps the relays that their starters leave behind.
	cmd := exec.Command("unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-c", `"$@"; exit`, "sh", os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL} // ssh must not ask at the tester's terminal
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Logf("%s", output)
	return false
}

// network is two machines with a wire between them. The far one runs sshd, and is `box` to the near one.
type network struct {
	t         *testing.T
	near, far *office
	sshd      *exec.Cmd
}

// newNetwork must run isolated. The accounts bash, fish and tcsh on the far machine share its home.
func newNetwork(t *testing.T) *network {
	n := &network{t: t, near: newOffice(t), far: newOffice(t)}
	n.far.plainProbePath()
	buildHub(t)
	// ssh and sshd take the home folder from the passwd file, whatever HOME is.
	accounts := fmt.Sprintf("root:*:0:0::%s:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n", n.near.home)
	for _, shell := range []string{"bash", "fish", "tcsh"} {
		program, err := exec.LookPath(shell)
		must(t, err)
		accounts += fmt.Sprintf("%s:*:0:0::%s:%s\n", shell, n.far.home, program)
	}
	n.shell(`mount --bind "$1" /etc/passwd
		mount -t tmpfs -o mode=755 tmpfs /run
		mkdir /run/sshd
		ip netns add far
		ip link add near0 type veth peer name far0 netns far
		ip address add 10.77.0.1/24 dev near0
		ip -n far address add "$2/24" dev far0
		ip link set lo up; ip link set near0 up
		ip -n far link set lo up; ip -n far link set far0 up`, n.near.write("../passwd", accounts), farAddress)
	n.setUpSSH()
	n.startSSHD()
	return n
}

func (n *network) shell(script string, args ...string) {
	n.t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Env = []string{"PATH=/usr/sbin:/sbin:" + systemPath}
	if output, err := cmd.CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (n *network) setUpSSH() {
	n.t.Helper()
	hostKey := filepath.Join(n.far.root, "host_key")
	n.shell(`ssh-keygen -q -t ed25519 -N '' -f "$1"; ssh-keygen -q -t ed25519 -N '' -f "$2"`, hostKey, n.userKey())
	n.near.write(".ssh/known_hosts", farAddress+" "+testkit.Read(n.t, hostKey+".pub"))
	// All but the first three settings would break a link, or hand the far side too much.
	n.near.write(".ssh/config", fmt.Sprintf(`Host box
	HostName %s
	User bash
	IdentityFile %s
	RequestTTY force
	RemoteCommand exec top
	ForwardAgent yes
`, farAddress, n.userKey()))
	n.far.write("../sshd_config", fmt.Sprintf(`ListenAddress %s
HostKey %s
AuthorizedKeysFile %s.pub
Banner %s
SetEnv TMPDIR=%s AGENT_RELAY_MANAGED_SETTINGS_DIR=%s %s
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
`, farAddress, hostKey, n.userKey(), n.far.write("../banner", "Authorized use only\n"), n.far.temp, n.far.managed, strings.Join(n.far.extraEnv, " ")))
}

func (n *network) startSSHD() {
	n.t.Helper()
	n.sshd = exec.CommandContext(n.t.Context(), sshdProgram, "-D", "-e", "-f", filepath.Join(n.far.home, "../sshd_config"))
	n.sshd.Env = []string{}
	n.overThere(func() { n.far.atTerminal(n.sshd) })
	n.far.until("sshd to listen", func() bool {
		conn, err := net.Dial("tcp", farAddress+":22")
		return err == nil && conn.Close() == nil
	})
}

// forgetLogins stops the near relay, and spares a test that is not about the bound on logins from waiting for it.
func (n *network) forgetLogins() {
	must(n.t, daemon.Stop(n.near.folder, nil))
	must(n.t, os.RemoveAll(link.LoginsPath(n.near.folder)))
}

func (n *network) userKey() string { return filepath.Join(n.near.root, "user_key") }

// overThere runs a function whose listeners and processes belong to the far machine's network.
func (n *network) overThere(do func()) {
	n.t.Helper()
	runtime.LockOSThread() // a namespace is a thread's, and this thread ends if the test fails
	here, err := os.Open("/proc/thread-self/ns/net")
	must(n.t, err)
	defer here.Close()
	there, err := os.Open("/run/netns/far")
	must(n.t, err)
	defer there.Close()
	must(n.t, unix.Setns(int(there.Fd()), unix.CLONE_NEWNET))
	do()
	must(n.t, unix.Setns(int(here.Fd()), unix.CLONE_NEWNET))
	runtime.UnlockOSThread()
}

// setWire takes the far machine "down" or "up" with no word to either end.
func (n *network) setWire(state string) { n.shell(`ip -n far link set far0 "$1"`, state) }
