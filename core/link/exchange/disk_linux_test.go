package exchange_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/testkit"
)

// hubVariable names the hub to a test that runs again in a mount namespace of its own.
const hubVariable = "RELAY_TEST_HUB"

// inOwnMounts reports whether the test may mount. If not, it has been run where it may.
func inOwnMounts(t *testing.T) bool {
	if hub := os.Getenv(hubVariable); hub != "" {
		buildHub = func() (string, error) { return hub, nil }
		return true
	}
	testkit.SkipIfLacking(t, exec.Command("unshare", "--map-root-user", "--mount", "true").Run())
	hub, err := buildHub()
	testkit.Must(t, err)
	cmd := exec.Command("unshare", "--map-root-user", "--mount", os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = []string{"PATH=/usr/bin:/bin", hubVariable + "=" + hub}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// smallDisk mounts one at a folder, and returns what fills it but for some bytes.
func smallDisk(t *testing.T, dir string) (fill func(room int64) (empty func())) {
	testkit.Must(t, os.MkdirAll(dir, 0o700))
	testkit.Must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=16m,mode=700"))
	t.Cleanup(func() { testkit.Must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	ballast := filepath.Join(dir, "ballast")
	return func(room int64) func() {
		if err := os.WriteFile(ballast, make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
		testkit.Must(t, os.Truncate(ballast, int64(len(testkit.Read(t, ballast)))-room))
		return func() { testkit.Must(t, os.Remove(ballast)) }
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	program, err := os.Executable()
	testkit.Must(t, err)
	p, home := pair{TB: t}, testkit.ShortTempDir(t)
	fillBox := smallDisk(t, home)
	p.box = newMachineWith(t, program, home)
	p.laptop = newMachine(t)
	fillHub := smallDisk(t, link.HubDir(p.laptop.folder))
	p.link()
	alice, bob := p.laptop.person("alice"), p.box.person("bob")
	p.laptop.awaitAgent("bob@box", "available")
	p.box.awaitAgent("alice@laptop", "available")

	var want []string
	for i, c := range []struct {
		fill func(int64) func()
		room int64
		code string
	}{{fillBox, 0, "link_full"}, {fillHub, 300_000, "link_hub"}, {fillHub, 0, "link_hub"}} {
		empty := c.fill(c.room)
		want = append(want, strings.Repeat(string(rune('a'+i)), 900_000), "short")
		alice.send("bob@box", want[len(want)-2])
		alice.send("bob@box", "short")
		contains(t, p.laptop.awaitLink(c.code).Hint, "room")
		if waiting := p.laptop.links().Links[0].Waiting; waiting != 2 {
			t.Errorf("case %d: %d wait", i, waiting)
		}
		empty()
		if got := textsOf(bob.awaitInbox(len(want))); !slices.Equal(got, want) {
			t.Errorf("case %d: got %.10q", i, got)
		}
		eventually(t, "every receipt", func() bool { return p.laptop.awaitLink("up").Waiting == 0 })
	}
}

func TestFullDiskOfAServer(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	s, dir := newServer(t), t.TempDir()
	fill := smallDisk(t, dir)
	s.stop()
	s.startIn(dir)
	alice, bob := linkThrough(s)
	empty := fill(0)
	text := strings.Repeat("x", 20_000)
	alice.send("bob@box", text)
	eventually(t, "the link to name the cause", func() bool { return strings.Contains(alice.links().Links[0].Hint, "room") })
	empty()
	s.stop() // it does not try again by itself
	s.startIn(dir)
	if got := textsOf(bob.awaitInbox(1)); !slices.Equal(got, []string{text}) {
		t.Errorf("got %.10q", got)
	}
}
