package link

import (
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAHubIsFoundAfterItsFolderHasGone(t *testing.T) {
	folder := host.Folder(t.TempDir())
	testkit.Must(t, os.Mkdir(Dir(folder), 0o700))
	var hubs []string
	for _, content := range []string{"recorded", "of the latest command", "on the PATH"} {
		path := filepath.Join(t.TempDir(), HubName)
		testkit.Write(t, path, content)
		testkit.Must(t, os.Chmod(path, 0o755))
		hubs = append(hubs, path)
	}
	via := Via{Hub: hubs[0], Shell: remote.Shell{Env: []string{"PATH=" + filepath.Dir(hubs[2])}}}
	for _, want := range hubs {
		if got := LocateHub(folder, via, hubs[1]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		testkit.Must(t, os.Remove(want))
	}
	if got := testkit.Read(t, LocateHub(folder, via, hubs[1])); got != "on the PATH" {
		t.Errorf("the hub that is kept is the one %s", got)
	}
}
