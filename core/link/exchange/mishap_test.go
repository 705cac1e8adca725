package exchange_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

var (
	messageCount = flag.Int("messages", 100, "how many messages each TestMishaps sends")
	mishapSeed   = flag.Uint64("seed", 1, "the seed of each TestMishaps")
)

const (
	// mishapEvery is the number of messages between two mishaps.
	mishapEvery = 10
	// maxStall is how long a link may say that it is up while nothing crosses.
	maxStall = 30 * time.Second
)

// traffic is the messages between a person on each machine of a link.
type traffic struct {
	*testing.T
	random     *rand.Rand
	alice, bob *direction
}

// direction is what one person has sent.
type direction struct {
	*agent
	address string   // of the other
	sent    []string // each as describe gives it

	crossed  int
	stalled  time.Duration // how long the link has been up since then, with messages waiting
	lastLook time.Time
}

// mishap returns false if it found nothing to strike.
type mishap struct {
	name   string
	happen func() bool
}

func newTraffic(t *testing.T, alice, bob *agent) *traffic {
	t.Logf("seed %d", *mishapSeed)
	return &traffic{t, rand.New(rand.NewPCG(*mishapSeed, 0)), &direction{agent: alice, address: "bob@box"}, &direction{agent: bob, address: "alice@laptop"}}
}

func describe(text string, file []byte) string {
	return fmt.Sprintf("%.8s (%d) %.8s", text, len(text), disk.Digest(file))
}

func (r *traffic) either() *direction { return []*direction{r.alice, r.alice, r.bob}[r.random.IntN(3)] }

func (r *traffic) sendFile(from *direction, size int) {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(r.random.Uint32())}).Read(content)
	from.sendFile(from.address, "data.bin", content)
	from.sent = append(from.sent, describe("", content))
}

func (r *traffic) sendAny() {
	from := r.either()
	text := fmt.Sprint(len(from.sent))
	switch r.random.IntN(20) {
	case 0:
		r.sendFile(from, 1+r.random.IntN(1<<20))
		return
	case 1: // long enough to go as an object
		text += strings.Repeat(".", 100_000)
	}
	from.send(from.address, text)
	from.sent = append(from.sent, describe(text, nil))
}

// look returns the link as one end shows it, and fails if that has been up for too long with nothing crossing.
func (d *direction) look() api.Link {
	d.Helper()
	now := d.links().Links[0]
	if crossed := len(d.sent) - now.Waiting; crossed > d.crossed || now.Waiting == 0 {
		d.crossed, d.stalled = crossed, 0
	} else if now.State == api.LinkUp {
		d.stalled += min(time.Since(d.lastLook), time.Second) // the test's own pauses do not count
	}
	d.lastLook = time.Now()
	if d.stalled > maxStall {
		d.Fatalf("the link of %s has been up for %v, and none of %d messages has crossed", d.name, maxStall, now.Waiting)
	}
	return now
}

// settle waits until both ends are up, and all that was sent has crossed.
func (r *traffic) settle() {
	r.Helper()
	eventually(r, "the link to be up with nothing waiting", func() bool {
		near, far := r.alice.look(), r.bob.look()
		return near.State == api.LinkUp && far.State == api.LinkUp && near.Waiting+far.Waiting == 0
	})
}

// onAnyLink lists the mishaps of every kind of link. The wire carries all that reaches or leaves bob's machine.
func (r *traffic) onAnyLink(wire *testkit.Wire) []mishap {
	return []mishap{
		{"the near relay is killed", r.alice.killRelay},
		{"the far relay is killed", r.bob.killRelay},
		{"the network is cut as a file is received", func() bool { return r.cutDuringFile(wire, r.alice) }},
		{"the network is cut as a file is sent", func() bool { return r.cutDuringFile(wire, r.bob) }},
		{"the network is slow", func() bool {
			wire.Slow(1 << 20)
			defer wire.Slow(0)
			r.sendFile(r.either(), 1<<20)
			r.sendAny()
			r.settle()
			return true
		}},
		{"the terms change", func() bool {
			level := api.Accepts[r.random.IntN(len(api.Accepts))]
			r.bob.edit("laptop", func(c *link.Config) { c.Accept, c.Share = level, []string{"/work"} })
			eventually(r, "the other end to hear of the terms", func() bool { return r.alice.look().AcceptThere == level })
			return true
		}},
	}
}

func (r *traffic) cutDuringFile(wire *testkit.Wire, from *direction) bool {
	r.settle()
	wire.CutAfter(int64(500_000 + r.random.IntN(2<<20)))
	r.sendFile(from, 3<<20)
	eventually(r, "the cut", func() bool {
		from.look()
		return wire.WasCut()
	})
	return true
}

// run sends messages with a mishap among every few, and checks that each arrived once, whole and in order.
func (r *traffic) run(mishaps []mishap) {
	happened := map[string]int{}
	var order []int
	for i := range *messageCount {
		r.sendAny()
		if i%mishapEvery == 0 { // so that the next mishap strikes a link that carries messages
			r.settle()
			if len(order) == 0 {
				order = r.random.Perm(len(mishaps))
			}
		}
		if i%mishapEvery == mishapEvery/2 {
			time.Sleep(time.Duration(r.random.IntN(30)) * time.Millisecond) // varies what is under way
			if mishap := mishaps[order[0]]; mishap.happen() {
				happened[mishap.name]++
			}
			order = order[1:]
			eventually(r, "both relays to answer", func() bool { // a killed relay's socket outlasts it for a moment
				_, nearErr := call[any](r.alice.agent, "GET /stats", "")
				_, farErr := call[any](r.bob.agent, "GET /stats", "")
				return nearErr == nil && farErr == nil
			})
		}
	}
	r.Log(happened)
	if len(happened) < len(mishaps) {
		r.Errorf("only these happened: %v", happened)
	}
	r.settle()
	r.checkArrived()
}

func (r *traffic) checkArrived() {
	r.Helper()
	for from, to := range map[*direction]*direction{r.alice: r.bob, r.bob: r.alice} {
		var got []string
		for _, m := range to.inbox() {
			var content []byte
			if len(m.Files) > 0 {
				content = []byte(testkit.Read(r, m.Files[0].Path))
			}
			got = append(got, describe(m.Text, content))
		}
		if got, want := strings.Join(got, "\n"), strings.Join(from.sent, "\n"); got != want {
			r.Errorf("%s got:\n%s\nwant:\n%s", to.name, got, want)
		}
	}
}

func TestMishapsLoseDoubleAndReorderNothing(t *testing.T) {
	t.Parallel()
	p := pair{TB: t, box: newMachine(t), laptop: newMachine(t)}
	shell, wire := shellOverWire(t, p.box)
	linkVia(p.laptop, p.box, "box", shell)
	r := newTraffic(t, p.laptop.person("alice"), p.box.person("bob"))
	p.laptop.awaitAgent("bob@box", "available")
	p.box.awaitAgent("alice@laptop", "available")
	r.run(append(r.onAnyLink(wire),
		mishap{"the hub is killed", p.killHub},
		mishap{"the command is killed", func() bool { return p.signalCommand(syscall.SIGKILL) }},
		mishap{"the network is cut silently", func() bool { return p.signalCommand(syscall.SIGSTOP) }},
		mishap{"the link is repaired with new keys", func() bool {
			r.sendFile(r.either(), 2<<20)
			linkVia(p.laptop, p.box, "box", shell)
			return true
		}},
	))

	p.laptop.killRelay()
	p.laptop.awaitNoProcess()
	p.box.stop()
	p.box.awaitNoProcess()
}

func TestMishapsOnAServerWithAccountLimits(t *testing.T) {
	t.Parallel()
	s := newLimitedServer(t, "max_bytes_required: true, max_file: 16MB, max_streams: 4, max_consumers: 6, max_mem: 0")
	alice, bob := linkThrough(s)
	wire := s.wireUp(alice, bob)
	r := newTraffic(t, alice, bob)
	config, err := link.Load(alice.folder, "box")
	testkit.Must(t, err)
	r.run(append(r.onAnyLink(wire),
		mishap{"the server restarts", func() bool {
			s.stop()
			s.startIn(s.options.StoreDir)
			return true
		}},
		mishap{"the server loses its data", func() bool {
			s.stop()
			s.startEmpty()
			return true
		}},
		mishap{"the server loses a consumer", func() bool {
			js := s.client()
			eventually(t, "the consumer", func() bool { return js.DeleteConsumer(t.Context(), "relay-"+config.ID+"-mail", "far-letters") == nil })
			return true
		}},
		mishap{"the link is repaired with a new login", func() bool {
			r.sendFile(r.either(), 2<<20)
			alice.edit("box", func(c *link.Config) {
				if strings.Contains(c.Server.URL, "@") {
					c.Server.URL = "nats://" + s.running.Addr().String()
				} else {
					c.Server.URL = "nats://me:pw@" + s.running.Addr().String()
				}
			})
			return true
		}},
	))
}
