package health_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

// damageStore stores a post with an attachment, stops the relay and truncates the file.
func (h *home) damageStore() {
	h.must("relay send -n '#notes' lost --file " + h.settings)
	testkit.Must(h, daemon.Stop(h.folder, []string{h.socket()}))
	testkit.Must(h, os.Truncate(h.folder.Messages(), 2*int64(os.Getpagesize())))
}

func (h *home) wantUninstalled() {
	h.Helper()
	h.must("relay uninstall --yes")
	if _, err := os.Lstat(string(h.folder)); err == nil {
		h.Errorf("the uninstall left %q", h.names())
	}
}

func TestADamagedStoreIsNamedAndSetAsideWhole(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.damageStore()
	attachment := disk.List(h.folder.Attachments())[0]
	yesterday := time.Now().AddDate(0, 0, -1)
	testkit.Must(t, os.Chtimes(attachment, yesterday, yesterday))
	damaged := testkit.Read(t, h.folder.Messages())
	before := testkit.Snapshot(t, h.dir)

	h.wantFaults("store-damaged")
	h.contains(h.must("relay init --dry-run"), "messages.db.damaged-1")
	before.Check(t, h.dir)
	h.contains(h.exits(1, h.command("relay agents")), "messages.db", "damaged", "relay init --yes")

	h.must("relay init --yes")
	if testkit.Read(t, h.folder.Messages()+".damaged-1") != damaged {
		t.Error("the store was changed as it was set aside")
	}
	h.wantFaults()
	h.contains(h.must("relay status"), "messages.db.damaged-1")
	s, err := store.Open(h.folder)
	testkit.Must(t, err)
	testkit.Must(t, s.Prune(yesterday))
	testkit.Must(t, s.Close())
	testkit.Read(t, attachment)
}

func TestAnUninstallNamesTheStoresThatWereSetAside(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for range 2 {
		h.damageStore()
		h.must("relay init --yes")
	}
	h.startRelay()
	h.contains(h.must("relay uninstall --dry-run"), "messages.db.damaged-1", "messages.db.damaged-2")
	h.contains(h.must("relay uninstall --yes --keep-messages"), "messages.db.damaged-2")
	if kept := store.SetAside(h.folder); len(kept) != 2 {
		t.Errorf("--keep-messages kept %q", kept)
	}
	h.must("relay init --yes")
	h.wantUninstalled()
}

func TestAFileThatWasNeverAStoreOutlivesRepairAndUninstall(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.write(h.folder.Messages(), "notes")
	h.must("relay init --yes")
	h.contains(h.must("relay uninstall --yes"), "Left in place", "messages.db.damaged-1")
	h.contains(testkit.Read(t, h.folder.Messages()+".damaged-1"), "notes")
}

func TestAnUninstallAlwaysFinishes(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*trial){
		"truncated store": func(t *trial) { t.damageStore() },
		"zeroed store": func(t *trial) {
			t.kill(t.relay)
			t.overwrite(0, make([]byte, 1<<16))
		},
		"store truncated under the relay": func(t *trial) { testkit.Must(t, os.Truncate(t.store(), 100)) },
		"run deleted":                     func(t *trial) { testkit.Must(t, os.RemoveAll(t.folder.Run())) },
		"frozen relay":                    func(t *trial) { t.freeze(t.relay) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			relay := h.startRelay()
			happen(&trial{session: &session{home: h}, relay: relay})
			h.wantUninstalled()
			h.eventually("the relay to be gone", func() bool { return !relay.Alive() })
		})
	}
}

func TestAStoreAppearsWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for _, blocks := range []int{1, 16, 33} { // of 512 bytes
		h.contains(h.exits(1, h.command(fmt.Sprintf("ulimit -f %d; relay agents", blocks))), "Free some space")
		if slices.ContainsFunc(h.names(), func(name string) bool { return strings.Contains(name, "messages.db") }) {
			t.Fatalf("with room for %d blocks, it left %q", blocks, h.names())
		}
	}
	h.must("relay agents")
}

func TestNoSendIsAcknowledgedAndLostWhenTheStoreIsSwapped(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"deleted":     "rm messages.db",
		"moved over":  "mv backup messages.db",
		"copied over": "cp backup messages.db",
		"truncated":   ": > messages.db",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			relay := h.startRelay()
			h.must("cd " + string(h.folder) + " && cp messages.db backup && relay send -n '#notes' first && " + script)
			const send = "relay send -n '#notes' second"
			if output, err := h.command(send).CombinedOutput(); err != nil {
				t.Logf("refused: %s", output)
				h.eventually("the relay to leave", func() bool { return !relay.Alive() })
				h.must(send)
			}
			h.kill(h.startRelay())
			h.contains(h.must("relay log '#notes' --threads"), "second")
		})
	}
}

func TestStatusChangesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	check := func() {
		before := testkit.Snapshot(t, string(h.folder))
		h.wantFaults()
		before.Check(t, string(h.folder))
	}
	h.startSession()
	check()
	relay := h.startRelay()
	check()
	h.kill(relay)
	check()
	if daemon.Running(h.folder) {
		t.Error("status started a relay")
	}
}

func TestAFolderThatOthersCanOpenIsNamed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	shared := filepath.Join(h.dir, "shared")
	h.must("relay uninstall --yes && mkdir -m 755 " + shared)
	h.env = append(h.env, "AGENT_RELAY_HOME="+shared)
	h.contains(h.must("relay init --yes --json"), "folder-not-private")
	h.contains(h.must("relay status --json"), "folder-not-private", "chmod 700 "+shared)
}

func TestALargeFolderIsNoted(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.must("relay send -n '#notes' large --file " + h.settings)
	attachment := disk.List(h.folder.Attachments())[0]
	for size, want := range map[int64]bool{900e6: false, 1200e6: true} {
		testkit.Must(t, os.Truncate(attachment, size)) // a sparse file
		if status := h.must("relay status"); strings.Contains(status, "relay config set keep 30d") != want {
			t.Errorf("with %d bytes:\n%s", size, status)
		}
	}
}
