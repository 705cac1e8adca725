//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

// These are the twins, with real servers and the real program, of the mishap tests in core/link/exchange.

// maxStall is how long a link may say that it is up while nothing crosses.
const maxStall = 30 * time.Second

// linkEnd is a person on one machine of a link, and what they have sent.
type linkEnd struct {
	*office
	name, address string // their own, and the other person's
	sent          []string

	crossed  int
	stalled  time.Duration // how long the link has been up since then, with messages waiting
	lastLook time.Time
}

// linkTraffic is seeded messages between two people.
type linkTraffic struct {
	random *rand.Rand
	ends   [2]*linkEnd
}

func newLinkTraffic(near, far *office) linkTraffic {
	r := linkTraffic{rand.New(rand.NewPCG(1, 0)), [2]*linkEnd{{office: near, name: "alice"}, {office: far, name: "bob"}}}
	for _, end := range r.ends {
		end.messages("inbox", "--as", end.name)
	}
	for i, end := range r.ends {
		end.address = r.ends[1-i].name + "@" + end.look().Name
		end.until(end.address+" to be listed", func() bool { return end.agent(end.address).Name != "" })
	}
	return r
}

// look returns the link as one end shows it, and fails if that has been up for too long with nothing crossing.
func (e *linkEnd) look() api.Link {
	e.t.Helper()
	var all api.Links
	must(e.t, json.Unmarshal([]byte(e.relay("links", "--json").stdout), &all))
	now := all.Links[0]
	if crossed := len(e.sent) - now.Waiting; crossed > e.crossed || now.Waiting == 0 {
		e.crossed, e.stalled = crossed, 0
	} else if now.State == api.LinkUp {
		e.stalled += min(time.Since(e.lastLook), time.Second) // the test's own pauses do not count
	}
	e.lastLook = time.Now()
	if e.stalled > maxStall {
		e.t.Fatalf("the link of %s has been up for %v, and none of %d messages has crossed", e.name, maxStall, now.Waiting)
	}
	return now
}

func (r linkTraffic) send(from *linkEnd, fileSize int) {
	text, content := fmt.Sprint("message ", len(from.sent)), make([]byte, fileSize)
	args := []string{"send", from.address, text, "--as", from.name}
	if fileSize > 0 {
		_, _ = rand.NewChaCha8([32]byte{byte(r.random.Uint32())}).Read(content)
		args = append(args, "--file", from.write("../data.bin", string(content)))
	}
	from.mustRelay(args...)
	from.sent = append(from.sent, text+disk.Digest(content))
}

func (r linkTraffic) sendSome() {
	for range 4 {
		r.send(r.ends[r.random.IntN(2)], r.random.IntN(2)*r.random.IntN(2<<20))
	}
}

func (r linkTraffic) settle() {
	r.ends[0].until("the link to be up with nothing waiting", func() bool {
		near, far := r.ends[0].look(), r.ends[1].look()
		return near.State == api.LinkUp && far.State == api.LinkUp && near.Waiting+far.Waiting == 0
	})
}

// run sends messages before and after each mishap, and checks that each arrived once, whole and in order.
func (r linkTraffic) run(mishaps ...func()) {
	r.settle()
	for _, i := range r.random.Perm(len(mishaps)) {
		r.sendSome()
		mishaps[i]()
		r.sendSome()
		r.settle()
	}
	for i, from := range r.ends {
		var got []string
		for _, m := range r.ends[1-i].messages("inbox", "--as", r.ends[1-i].name) {
			var content string
			if len(m.Files) > 0 {
				content = testkit.Read(from.t, m.Files[0].Path)
			}
			got = append(got, m.Text+disk.Digest([]byte(content)))
		}
		if !slices.Equal(got, from.sent) {
			from.t.Errorf("of %.14q, these arrived: %.14q", from.sent, got)
		}
	}
}

func TestLinkMishapsOverSSH(t *testing.T) {
	if !isolated(t) {
		return
	}
	n := newNetwork(t)
	n.near.write(".claude/settings.json", "{}\n")
	n.far.write(".claude/settings.json", "{}\n")
	n.near.mustRelay("link", "box", "--yes")
	r := newLinkTraffic(n.near, n.far)
	sentOnWire := func() (bytes int) {
		_, counters, _ := strings.Cut(testkit.Read(t, "/proc/thread-self/net/dev"), "near0:")
		_, err := fmt.Sscan(strings.Fields(counters)[8], &bytes)
		must(t, err)
		return bytes
	}
	r.run(
		func() { // a silent cut while a file is received
			r.settle()
			before := sentOnWire()
			r.send(r.ends[0], api.MaxFile)
			for deadline := time.Now().Add(messagingTimeout); sentOnWire() < before+2<<20 && time.Now().Before(deadline); {
				time.Sleep(time.Millisecond)
			}
			n.setWire("down")
			n.near.until("the cut to be noticed", func() bool { return r.ends[0].look().State != api.LinkUp })
			n.setWire("up")
		},
		func() { n.near.mustRelay("link", "box", "--yes", "--accept-there", "hold") }, // a repair with new terms
	)
}

func TestLinkMishapsOnAClusterWithAccountLimits(t *testing.T) {
	if !isolated(t) { // so that the nodes can have fixed ports
		return
	}
	(&network{t: t}).shell("ip link set lo up")
	alice, bob := newOffice(t), newOffice(t)
	var nodes [3]*exec.Cmd
	for i := range nodes {
		nodes[i] = alice.startNode(i)
	}
	client, err := nats.Connect(nodeURL(0)+","+nodeURL(1)+","+nodeURL(2), nats.RetryOnFailedConnect(true), nats.ReconnectWait(100*time.Millisecond), nats.MaxReconnects(-1))
	must(t, err)
	defer client.Close()
	js, err := jetstream.New(client, jetstream.WithDefaultTimeout(time.Second))
	must(t, err)
	alice.until("the cluster to form", func() bool {
		_, err := js.CreateOrUpdateStream(t.Context(), jetstream.StreamConfig{Name: "other", Replicas: 3, MaxBytes: 1000})
		return err == nil
	})

	var invited struct{ Invitation string }
	must(t, json.Unmarshal([]byte(alice.mustRelay("link", "bob", "--nats", nodeURL(0), "--yes", "--json")), &invited))
	bob.mustRelay("link", "alice", "--join", invited.Invitation, "--nats", nodeURL(1), "--yes")
	r := newLinkTraffic(alice, bob)
	alice.until("four more streams with three replicas", func() (done bool) {
		count := 0
		for stream := range js.ListStreams(t.Context()).Info() {
			if stream.Config.Replicas == 3 {
				count++
			}
		}
		return count == 5
	})
	r.run(
		func() { // the only node that alice has named stops for good, with a file on its way
			r.send(r.ends[0], 10<<20)
			must(t, nodes[0].Process.Kill())
		},
		func() { bob.killRelay() },
		func() { bob.mustRelay("link", "alice", "--accept", "all", "--yes") },
	)
}

func nodeURL(node int) string { return fmt.Sprint("nats://127.0.0.1:", 4222+node) }

// startNode starts one of three servers, whose one account has limits like those of a hosted service.
func (o *office) startNode(node int) *exec.Cmd {
	config := o.write(fmt.Sprint("../node", node, ".conf"), fmt.Sprintf(`server_name: node%d
listen: "127.0.0.1:%d"
jetstream {store_dir: %q}
cluster {name: three, listen: "127.0.0.1:%d", routes: ["nats://127.0.0.1:6222", "nats://127.0.0.1:6223", "nats://127.0.0.1:6224"]}
no_auth_user: me
accounts {ours {users: [{user: me, password: pw}], jetstream {max_bytes_required: true, max_file: 300MB, max_mem: 0, max_streams: 5, max_consumers: 6}}}
`, node, 4222+node, o.t.TempDir(), 6222+node))
	cmd := exec.CommandContext(o.t.Context(), toolProgram(o.t, "nats-server", natsVersion), "--config", config)
	cmd.Env = o.env()
	cmd.Stderr = &o.journal
	must(o.t, cmd.Start())
	o.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}
