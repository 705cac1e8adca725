package link

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func terms(name string) Terms { return Terms{Name: name, Accept: api.AcceptHold} }

func TestConfigIsPrivateAndLeavesNothingBehind(t *testing.T) {
	folder := host.Folder(t.TempDir())
	near, far, err := NewPair(folder, terms("box"), terms("laptop"))
	testkit.Must(t, err)
	testkit.Must(t, Save(folder, near))
	loaded, err := Load(folder, "box")
	testkit.Must(t, err)
	if diff := cmp.Diff(near, loaded); diff != "" {
		t.Error(diff)
	}
	if info, _ := os.Stat(Path(folder, "box")); info.Mode() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
	if err := Save(folder, far); !errors.Is(err, errSelf) {
		t.Errorf("saving the other end beside it: %v", err)
	}
	testkit.Must(t, Remove(folder, "box"))
	if _, err := Load(folder, "box"); !disk.IsAbsent(err) || len(disk.List(string(folder))) > 0 {
		t.Errorf("after removal: %v, %q", err, disk.List(string(folder)))
	}
}

func TestNamesThatAreRefused(t *testing.T) {
	for _, name := range []string{"", "direct", "../box", "Box", "a@b", ".box", "box\n", strings.Repeat("a", 65)} {
		if CheckName(name) == nil {
			t.Errorf("%q was taken", name)
		}
	}
}

func TestInvitation(t *testing.T) {
	here, there := host.Folder(t.TempDir()), host.Folder(t.TempDir())
	near, err := Invite(here, terms("bob"), Server{URL: "tls://nats.example.com", Creds: "private"}, time.Now())
	testkit.Must(t, err)
	testkit.Must(t, Save(here, near))
	word := near.Invitation()

	far, err := Join(there, terms("alice"), " "+word[:70]+"\r\n"+word[70:]+"\n")
	testkit.Must(t, err)
	if far.ID != near.ID || far.PeerKey != near.PublicKey() || far.Key == near.Key || *far.Server != (Server{URL: near.Server.URL}) {
		t.Errorf("joined as %+v", far)
	}
	if _, err := Join(there, terms("alice"), word[:len(word)-8]); err == nil {
		t.Error("an invitation that was cut short was taken")
	}
	if _, err := Join(here, terms("alice"), word); !errors.Is(err, errSelf) {
		t.Errorf("joining one's own invitation: %v", err)
	}
}

// The keys in these files were made for them, and lead nowhere.
func TestStoredConfigsOpenWhole(t *testing.T) {
	for _, path := range []string{"testdata/format-1-ssh.json", "testdata/format-1-invitation.json"} {
		stored := testkit.Read(t, path)
		c, err := Decode([]byte(stored))
		testkit.Must(t, err)
		if diff := cmp.Diff(stored, string(c.Encode())); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestSaveReplacesAConfigAfterAKilledWrite(t *testing.T) {
	folder := host.Folder(t.TempDir())
	near, _, err := NewPair(folder, terms("box"), terms("laptop"))
	testkit.Must(t, err)
	testkit.Must(t, Save(folder, near))
	testkit.Write(t, txn.Temp(Path(folder, "box")), "half a config")
	near.Accept = api.AcceptAll
	testkit.Must(t, Save(folder, near))
	if got := testkit.Read(t, Path(folder, "box")); got != string(near.Encode()) || len(disk.List(Dir(folder))) != 1 {
		t.Errorf("saved %s, beside %q", got, disk.List(Dir(folder)))
	}
}
