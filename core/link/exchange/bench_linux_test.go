package exchange_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
)

const sshdProgram = "/usr/sbin/sshd"

// buildRelay builds the real program, which unlike the test binary syncs its writes.
var buildRelay = sync.OnceValues(func() (string, error) { return testkit.Build(programs, "relay") })

func realMachine(b *testing.B) *machine {
	program, err := buildRelay()
	testkit.Must(b, err)
	return newMachineWith(b, program, testkit.ShortTempDir(b))
}

// overSSH returns a real ssh to a real sshd, with no network between them: ssh starts sshd as
// its ProxyCommand, in a mount namespace where the machine's home is root's.
func overSSH(b *testing.B, to *machine) remote.Shell {
	if _, err := os.Stat(sshdProgram); err != nil || os.Geteuid() != 0 {
		b.Skip("it needs sshd, and root to run it")
	}
	dir := to.host.Home()
	for name, content := range map[string]string{
		"passwd":      "root:*:0:0::DIR:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n",
		"sshd_config": "HostKey DIR/key\nAuthorizedKeysFile DIR/key.pub\nStrictModes no\nUsePAM no\nLogLevel QUIET\nSubsystem sftp internal-sftp\n",
		"sshd": "test -e DIR/unplugged && echo 'No route to host' >&2 && exit 1\nmount --bind DIR/passwd /etc/passwd\n" +
			"mount -t tmpfs -o mode=755 tmpfs /run\nmkdir /run/sshd\nexec " + sshdProgram + " -i -e -f DIR/sshd_config\n",
		"ssh_config": "ProxyCommand unshare --mount sh -e DIR/sshd\nIdentityFile DIR/key\nUserKnownHostsFile DIR/known_hosts\nGlobalKnownHostsFile none\n",
		"ssh":        "#!/bin/sh\nexec ssh -F DIR/ssh_config \"$@\"\n",
	} {
		testkit.Must(b, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(content, "DIR", dir)), 0o700))
	}
	run(b, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+"/key")
	testkit.Write(b, dir+"/known_hosts", "box "+testkit.Read(b, dir+"/key.pub"))
	return remote.Shell{Host: "box", SSH: dir + "/ssh", Env: []string{"PATH=/usr/bin:/bin"}}
}

func run(b *testing.B, program string, args ...string) {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// sshPair returns a person on the laptop, and a session on the box.
func sshPair(b *testing.B) (p pair, alice, session *agent) {
	p = pair{TB: b, box: realMachine(b), laptop: realMachine(b)}
	linkVia(p.laptop, p.box, "box", overSSH(b, p.box))
	alice, session = p.laptop.person("alice"), p.box.session("api")
	p.laptop.awaitAgent("opencode-api@box", "idle")
	return p, alice, session
}

// untilPointer times a send until the session's plugin has the pointer.
func untilPointer(session *agent, send func()) (took time.Duration) {
	var sending sync.WaitGroup // a send may return after the pointer has come
	stream, start := session.poll(), time.Now()
	sending.Go(send)
	refs := session.decodePointers(stream)
	if len(refs) == 0 {
		refs = session.pointers()
	}
	took = time.Since(start)
	must[api.Text](session, "GET /messages?ref="+refs[0], "")
	sending.Wait()
	time.Sleep(100 * time.Millisecond) // so that its receipts do not delay the next
	return took
}

func reportMedian(b *testing.B, times []time.Duration, name string) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-ms")
}

func BenchmarkLinkSendToPointer(b *testing.B) {
	p, alice, session := sshPair(b)
	bob := p.box.person("bob")
	var linked, local []time.Duration
	for range 60 * b.N {
		linked = append(linked, untilPointer(session, func() { alice.send("opencode-api@box", "ping") }))
		local = append(local, untilPointer(session, func() { bob.send("opencode-api", "ping") }))
	}
	reportMedian(b, linked, "linked")
	reportMedian(b, local, "local")
}

func BenchmarkLinkLargestFile(b *testing.B) {
	p, alice, session := sshPair(b)
	content := make([]byte, api.MaxFile)
	_, _ = rand.Read(content)
	path, home := filepath.Join(b.TempDir(), "data.bin"), p.box.host.Home()
	testkit.Must(b, os.WriteFile(path, content, 0o600))
	var linked, scp []time.Duration
	for range 7 * b.N {
		linked = append(linked, untilPointer(session, func() { alice.sendFile("opencode-api@box", "data.bin", content) }))
		start := time.Now()
		run(b, "scp", "-q", "-F", home+"/ssh_config", path, "box:data.bin")
		scp = append(scp, time.Since(start))
	}
	reportMedian(b, linked, "linked")
	reportMedian(b, scp, "scp")
}

// BenchmarkLinkComesBack gives the longest time from the network's return until a message that
// waited has arrived. The shortest cut is the worst, as the link has yet to notice it.
func BenchmarkLinkComesBack(b *testing.B) {
	p, alice, session := sshPair(b)
	unplugged := filepath.Join(p.box.host.Home(), "unplugged")
	var longest time.Duration
	for _, cut := range slices.Repeat([]time.Duration{0, 5 * time.Second, 16 * time.Second}, b.N) {
		testkit.Write(b, unplugged, "")
		p.signalCommand(syscall.SIGSTOP)
		alice.send("opencode-api@box", "ping")
		time.Sleep(cut)
		longest = max(longest, untilPointer(session, func() { testkit.Must(b, os.Remove(unplugged)) }))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(longest.Seconds(), "longest-s")
}

// BenchmarkTenIdleLinks counts the relay, the hub and ten ssh clients.
func BenchmarkTenIdleLinks(b *testing.B) {
	boxes := make([]*machine, 10)
	for i := range boxes {
		boxes[i] = realMachine(b)
	}
	laptop := realMachine(b)
	laptop.session("api")
	for i, box := range boxes {
		linkVia(laptop, box, fmt.Sprint("box", i), overSSH(b, box))
		box.person("bob")
		laptop.awaitAgent(fmt.Sprint("bob@box", i), "available")
	}
	time.Sleep(5 * time.Second) // until all has settled
	relay, _ := daemon.Find(laptop.folder)
	pids := map[string][]int{"relay": {relay.PID}}
	for _, child := range laptop.children() {
		program := filepath.Base(strings.Fields(child.command)[0])
		pids[program] = append(pids[program], child.pid)
	}
	before, start := map[string]time.Duration{}, time.Now()
	for program := range pids {
		before[program] = cpuTime(pids[program])
	}
	time.Sleep(time.Duration(b.N) * 30 * time.Second)
	b.ReportMetric(0, "ns/op")
	for program := range pids {
		b.ReportMetric(100*float64(cpuTime(pids[program])-before[program])/float64(time.Since(start)), program+"-%core")
	}
}

func cpuTime(pids []int) (total time.Duration) {
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		for _, thread := range threads {
			stat, _ := os.ReadFile(thread)
			first, _, _ := strings.Cut(string(stat), " ")
			nanoseconds, _ := strconv.ParseInt(first, 10, 64)
			total += time.Duration(nanoseconds)
		}
	}
	return total
}
