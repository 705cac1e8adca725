package health_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tidwall/sjson"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

// trial is a working setup to which things happen. A mishap may find its file gone, or locked
// away, after an earlier one, so it ignores its own errors.
type trial struct {
	*session
	random        *rand.Rand
	relay         proc.Process
	backup        []byte // of the store
	savedSettings string
}

type mishap struct {
	name   string
	happen func(*trial)
}

var mishaps = []mishap{
	{"the store is truncated", func(t *trial) { _ = os.Truncate(t.store(), t.random.Int64N(int64(len(t.backup)))) }},
	{"the store is cut after its header", func(t *trial) { _ = os.Truncate(t.store(), 2*int64(os.Getpagesize())) }},
	{"the store is emptied", func(t *trial) { _ = os.Truncate(t.store(), 0) }},
	{"the store is zeroed", func(t *trial) { t.overwrite(0, make([]byte, len(t.backup))) }},
	{"a page of the store is zeroed", func(t *trial) {
		page := os.Getpagesize()
		t.overwrite(page*t.random.IntN(len(t.backup)/page), make([]byte, page))
	}},
	{"a message in the store is garbled", func(t *trial) { t.overwrite(0, bytes.ReplaceAll(t.backup, []byte(`"text"`), make([]byte, 6))) }},
	{"the store is overwritten with text", func(t *trial) { t.replace(t.store(), "junk") }},
	{"the store is deleted", func(t *trial) { _ = os.Remove(t.store()) }},
	{"a backup is moved over the store", func(t *trial) { t.replace(t.store(), string(t.backup)) }},
	{"a backup is copied over the store", func(t *trial) { t.overwrite(0, t.backup) }},
	{"a newer relay has written the store", func(t *trial) { t.replace(t.store(), t.storeOfVersion("99")) }},
	{"a folder takes the store's place", func(t *trial) { t.replaceWithFolder(t.store()) }},
	{"the store is made read-only", func(t *trial) { _ = os.Chmod(t.store(), 0o400) }},
	{"the store becomes root's", func(t *trial) { _ = os.Chown(t.store(), 0, 0) }},
	{"a crash leaves half a new store", func(t *trial) { t.replace(filepath.Join(string(t.folder), ".messages.db.relay-tmp"), "half") }},
	{"the attachments are deleted", func(t *trial) { _ = os.RemoveAll(t.folder.Attachments()) }},
	{"a file takes the attachments' place", func(t *trial) { t.replace(t.folder.Attachments(), "") }},

	{"run is deleted", func(t *trial) { _ = os.RemoveAll(t.folder.Run()) }},
	{"run is opened to all", func(t *trial) { _ = os.Chmod(t.folder.Run(), 0o777) }},
	{"run is made read-only", func(t *trial) { _ = os.Chmod(t.folder.Run(), 0o500) }},
	{"a file takes run's place", func(t *trial) { t.replace(t.folder.Run(), "") }},
	{"the lock is deleted", func(t *trial) { _ = os.Remove(daemon.LockPath(t.folder)) }},
	{"the lock becomes root's", func(t *trial) { _ = os.Chown(daemon.LockPath(t.folder), 0, 0) }},
	{"a folder takes the log's place", func(t *trial) { t.replaceWithFolder(daemon.Log(t.folder)) }},
	{"the socket is deleted", func(t *trial) { _ = os.Remove(t.socket()) }},
	{"the socket is locked away", func(t *trial) { _ = os.Chmod(t.socket(), 0) }},
	{"a file takes the socket's place", func(t *trial) { t.replace(t.socket(), "") }},
	{"relay's folder is made read-only", func(t *trial) { _ = os.Chmod(string(t.folder), 0o500) }},
	{"relay's folder is opened to others", func(t *trial) { _ = os.Chmod(string(t.folder), 0o755) }},
	{"the saved originals are deleted", func(t *trial) { _ = os.RemoveAll(t.folder.Originals()) }},

	{"the relay is killed", func(t *trial) { t.kill(t.relay) }},
	{"the relay is frozen", func(t *trial) { t.freeze(t.relay) }},
	{"the relay is told to stop", func(t *trial) {
		if t.relay.Alive() {
			_ = syscall.Kill(t.relay.PID, syscall.SIGTERM)
		}
	}},
	{"a command is run under sudo", func(t *trial) {
		if os.Geteuid() == 0 {
			_ = t.asTester("relay agents").Run()
		}
	}},

	{"the probe is deleted", func(t *trial) { _ = os.Remove(t.probe()) }},
	{"the probe's folder is deleted", func(t *trial) { _ = os.RemoveAll(filepath.Dir(t.probe())) }},
	{"the probe loses its mode", func(t *trial) { _ = os.Chmod(t.probe(), 0o644) }},
	{"the probe is emptied", func(t *trial) { t.replace(t.probe(), "") }},

	{"the settings are put back as they were", func(t *trial) { t.write(t.settings, theirSettings) }},
	{"the settings are deleted", func(t *trial) { _ = os.Remove(t.settings) }},
	{"the settings are cut short", func(t *trial) { t.write(t.settings, t.savedSettings[:len(t.savedSettings)/2]) }},
	{"a rule is removed", func(t *trial) { t.set("permissions.allow.0", `"Bash(ls)"`) }},
	{"the hooks are removed", func(t *trial) { t.set("hooks", "{}") }},
	{"the hooks are turned off", func(t *trial) { t.set("disableAllHooks", "true") }},
	{"a deny rule is added", func(t *trial) { t.set("permissions.deny", `["Bash(*relay*)"]`) }},
	{"messages are refused", func(t *trial) { t.set("crossSessionInbound", `"refuse"`) }},
	{"a setting gets a wrong type", func(t *trial) { t.set("cleanupPeriodDays", `"x"`) }},

	{"the session's inbox is deleted", func(t *trial) { _ = os.Remove(t.inboxPath) }},
}

// lostRecords have uninstalling and setting up anew as their hint.
var lostRecords = []mishap{
	{"relay's folder is deleted", func(t *trial) { _ = os.RemoveAll(string(t.folder)) }},
	{"the settings record is deleted", func(t *trial) { _ = os.Remove(t.folder.Settings()) }},
	{"the settings record is cut short", func(t *trial) { _ = os.Truncate(t.folder.Settings(), 50) }},
	{"the rules record is deleted", func(t *trial) { _ = os.Remove(t.folder.Rules()) }},
}

func (t *trial) store() string { return t.folder.Messages() }

// overwrite changes the store's bytes in place.
func (t *trial) overwrite(offset int, data []byte) {
	if file, err := os.OpenFile(t.store(), os.O_WRONLY, 0); err == nil {
		_, _ = file.WriteAt(data, int64(offset))
		_ = file.Close()
	}
}

// replace puts a new file of the person's at path.
func (t *trial) replace(path, content string) {
	draft := filepath.Join(t.dir, "draft")
	t.write(draft, content)
	if os.Rename(draft, path) != nil && os.RemoveAll(path) == nil {
		_ = os.Rename(draft, path)
	}
}

func (t *trial) replaceWithFolder(path string) {
	_ = os.Remove(path)
	_ = t.command("mkdir " + path).Run()
}

func (t *trial) set(key, value string) {
	settings, _ := os.ReadFile(t.settings)
	if edited, err := sjson.SetRaw(string(settings), key, value); err == nil && strings.HasSuffix(strings.TrimSpace(string(settings)), "}") {
		t.write(t.settings, edited)
	}
}

func (t *trial) storeOfVersion(version string) string {
	path := filepath.Join(t.TempDir(), "store")
	testkit.Write(t, path, string(t.backup))
	db, err := bolt.Open(path, 0, &bolt.Options{NoSync: true, NoGrowSync: true})
	testkit.Must(t, err)
	testkit.Must(t, db.Update(func(tx *bolt.Tx) error { return tx.Bucket([]byte("meta")).Put([]byte("version"), []byte(version)) }))
	testkit.Must(t, db.Close())
	return testkit.Read(t, path)
}
