package exchange_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
)

var (
	messageCount = flag.Int("messages", 120, "how many messages TestMishaps sends")
	mishapSeed   = flag.Uint64("seed", 1, "the seed of TestMishaps")
)

// mishapEvery is the number of messages between two mishaps.
const mishapEvery = 20

func TestMishapsLoseDoubleAndReorderNothing(t *testing.T) {
	t.Parallel()
	t.Logf("seed %d", *mishapSeed)
	random := rand.New(rand.NewPCG(*mishapSeed, 0))
	p := newPair(t)
	alice, bob := p.laptop.person("alice"), p.box.person("bob")
	p.laptop.awaitAgent("bob@box", "available")
	p.box.awaitAgent("alice@laptop", "available")

	mishaps := []struct {
		name   string
		happen func() bool
	}{
		{"the near relay is killed", p.laptop.killRelay},
		{"the far relay is killed", p.box.killRelay},
		{"the hub is killed", p.killHub},
		{"the command is killed", func() bool { return p.signalCommand(syscall.SIGKILL) }},
		{"the network is cut silently", func() bool { return p.signalCommand(syscall.SIGSTOP) }},
	}
	happened := map[string]int{}
	var order []int
	var cutAt time.Time
	sent := map[*agent][]string{}
	for i := range *messageCount {
		from, to, address := alice, bob, "bob@box"
		if random.IntN(3) == 0 {
			from, to, address = bob, alice, "alice@laptop"
		}
		text := fmt.Sprint(i)
		if random.IntN(25) == 0 { // long enough to go as an object
			text += strings.Repeat(" ", 100_000)
		}
		from.send(address, text)
		sent[to] = append(sent[to], strings.TrimSpace(text))

		if i%mishapEvery == 0 { // so that the next mishap strikes a link that carries messages
			eventually(t, "the link to be back", func() bool {
				now := p.laptop.links().Links[0]
				return now.State == api.LinkUp && now.Since.After(cutAt)
			})
			if len(order) == 0 {
				order = random.Perm(len(mishaps))
			}
		}
		if i%mishapEvery == mishapEvery/2 {
			time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond) // varies what is under way
			cutAt = time.Now()
			if mishap := mishaps[order[0]]; mishap.happen() {
				happened[mishap.name]++
			} else {
				cutAt = time.Time{}
			}
			order = order[1:]
			eventually(t, "both relays to answer", func() bool { // a killed relay's socket outlasts it for a moment
				_, nearErr := call[any](alice, "GET /stats", "")
				_, farErr := call[any](bob, "GET /stats", "")
				return nearErr == nil && farErr == nil
			})
		}
	}
	t.Log(happened)
	if len(happened) < len(mishaps) {
		t.Errorf("only these happened: %v", happened)
	}

	for _, m := range []*machine{p.laptop, p.box} {
		eventually(t, "every receipt", func() bool { return m.links().Links[0].Waiting == 0 })
	}
	for to, want := range sent {
		var got []string
		for _, text := range textsOf(to.inbox()) {
			got = append(got, strings.TrimSpace(text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s got %q\nwant %q", to.name, got, want)
		}
	}

	p.laptop.killRelay()
	p.laptop.awaitNoProcess()
	p.box.stop()
	p.box.awaitNoProcess()
}
