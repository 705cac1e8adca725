package exchange_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
)

// hubBytes returns the size of the streams that the machine's hub has on disk.
func (m *machine) hubBytes() (size int64) {
	_ = filepath.WalkDir(filepath.Join(link.HubDir(m.folder), "jetstream"), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // the hub has just removed it
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}

// The hub's copy is encrypted, so it is known by its size.
func TestCleanEmptiesTheHubAndTheLinkGoesOn(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	p := newPair(t)
	alice, bob := p.laptop.person("alice"), p.box.person("bob")
	p.laptop.awaitAgent("bob@box", "available")
	if !p.signalCommand(syscall.SIGSTOP) { // the connection stays, so the hub gets the messages and keeps them
		t.Fatal("no command carries the link")
	}
	content := make([]byte, size)
	alice.send("bob@box", "before")
	secret := alice.sendFile("bob@box", "key", content)
	alice.send("bob@box", "after")
	eventually(t, "the hub to have the file", func() bool { return p.laptop.hubBytes() >= size })

	plan := must[api.CleanPlan](alice, fmt.Sprint("GET /clean?ids=", secret.ID), "")
	cleaned := must[api.Cleaned](alice, "POST /clean", string(plan.Picked))
	if left := p.laptop.hubBytes(); left >= size || cleaned.Linked["box"] != 1 {
		t.Errorf("the hub has %d bytes after %+v", left, cleaned)
	}
	if config, err := link.Load(p.laptop.folder, "box"); err != nil || link.LoadMemory(p.laptop.folder, config.ID).AcceptThere != api.AcceptAll {
		t.Errorf("what the relay knew of the link is gone: %v", err)
	}
	p.signalCommand(syscall.SIGKILL)
	if got := textsOf(bob.awaitInbox(2)); !slices.Equal(got, []string{"before", "after"}) {
		t.Errorf("bob got %q", got)
	}
}

func TestACancelOutlastsTheCleanOfItsMessage(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, worker := p.laptop.person("alice"), p.box.session("api")
	p.laptop.awaitAgent("opencode-api@box", "idle")
	worker.owner().changes("POST /pause?name="+worker.name, worker.name)
	mistake := alice.send("opencode-api@box", "drop the tables")
	p.laptop.awaitState(mistake.ID, api.Held)
	there := must[api.LogPage](p.box.owner(), "GET /log", "").Messages[0]

	plugIn := p.unplug()
	alice.cancel(mistake.ID)
	plan := must[api.CleanPlan](alice, fmt.Sprint("GET /clean?ids=", mistake.ID), "")
	must[api.Cleaned](alice, "POST /clean", string(plan.Picked))
	p.laptop.stop()
	plugIn()
	p.laptop.awaitLink("up")
	p.box.awaitState(there.ID, api.Cancelled)
}
