//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
)

// firstReleaseWithLinks is one of .ci/releases.
const firstReleaseWithLinks = "97cab45"

// installation is a machine with relay and relay-hub in one folder, where an upgrade replaces them.
type installation struct {
	*office
	bin string
}

func installRelease(t *testing.T, release string) installation {
	o := newOfficeAt(t, "home")
	o.write(".claude/settings.json", "{}\n")
	m := installation{o, filepath.Join(o.root, "bin")}
	must(t, os.Mkdir(m.bin, 0o700))
	m.installFrom("../../../.tools/release-" + release)
	return m
}

func (m installation) installFrom(folder string) {
	m.t.Helper()
	for _, name := range []string{"relay", link.HubName} {
		// install unlinks the old file first, so it can replace a program that is running.
		if output, err := exec.Command("install", filepath.Join(folder, name), m.bin).CombinedOutput(); err != nil {
			m.t.Fatalf("%s(.ci/install-release builds the releases)", output)
		}
	}
}

// run is mustRelay for the installed program.
func (m installation) run(args ...string) string {
	m.t.Helper()
	cmd := m.command(args...)
	cmd.Path = filepath.Join(m.bin, "relay")
	got := m.finish(cmd)
	if got.exit != 0 {
		m.t.Fatalf("relay %q: %v", args, got)
	}
	return got.stdout
}

func (m installation) links() (links api.Links) {
	m.t.Helper()
	must(m.t, json.Unmarshal([]byte(m.run("links", "--json")), &links))
	return links
}

// logged returns the messages in the log that have exactly this text.
func (m installation) logged(text string) []api.LoggedMessage {
	m.t.Helper()
	var log struct{ Messages []api.LoggedMessage }
	must(m.t, json.Unmarshal([]byte(m.run("log", "--json")), &log))
	return slices.DeleteFunc(log.Messages, func(message api.LoggedMessage) bool { return message.Text != text })
}

// A link between two homes of a release is cut, and three messages wait: one at each end that has
// not crossed, and one that the near end holds for approval. The upgrade must lose and repeat none.
func TestAReleasedHomeWithALinkUpgradesWhole(t *testing.T) {
	const (
		outbound = "to bob: \"quoted\" <&>\n\tcafé ✓"
		inbound  = "to alice, from the far end"
		heldText = "ping"
	)
	today := filepath.Dir(relayProgram)
	buildHub(t)
	for name, upgradeFarEnd := range map[string]bool{"only the near end": false, "both ends": true} {
		t.Run(name, func(t *testing.T) {
			near, far := installRelease(t, firstReleaseWithLinks), installRelease(t, firstReleaseWithLinks)
			cut := filepath.Join(near.root, "cut")
			via := fmt.Sprintf("[ ! -e %s ] && /usr/bin/env -i %s", cut, strings.Join(far.env(), " "))
			var linked struct{ NameThere string }
			must(t, json.Unmarshal([]byte(near.run("link", "box", "--via", via, "--yes", "--json")), &linked))
			atNear := "@" + linked.NameThere

			near.startClaude(claudeProgram(t, newestClaude))
			near.run("inbox", "--as", "alice")
			far.run("inbox", "--as", "bob")
			near.until("each end to see the other's agents", func() bool {
				seen := near.run("agents") + far.run("agents")
				return strings.Contains(seen, "bob@box") && strings.Contains(seen, "alice"+atNear) && strings.Contains(seen, "claude-api"+atNear)
			})
			far.run("send", "claude-api"+atNear, heldText, "--as", "bob")
			near.until("the message to be held, and the far end to hear that it crossed", func() bool {
				return len(near.links().Held) == 1 && far.links().Links[0].Waiting == 0
			})
			held := near.links().Held[0].ID

			testkit.Write(t, cut, "")
			must(t, daemon.Stop(near.folder, nil))
			far.until("the link to be down", func() bool { return far.links().Links[0].State == api.LinkDown })
			testkit.Write(t, filepath.Join(near.project, "notes.txt"), "attached words")
			near.run("send", "bob@box", outbound, "--as", "alice", "--file", "notes.txt")
			far.run("send", "alice"+atNear, inbound, "--as", "bob")

			upgrade := func(m installation, linkName string) {
				config := testkit.Read(t, link.Path(m.folder, linkName))
				m.installFrom(today)
				m.run("init", "--yes")
				if now := testkit.Read(t, link.Path(m.folder, linkName)); now != config {
					t.Errorf("the upgrade changed the link's config from %s to %s", config, now)
				}
			}
			upgrade(near, "box")
			if upgradeFarEnd {
				upgrade(far, linked.NameThere)
			}
			if got := near.links(); got.Links[0].Waiting != 1 || len(got.Held) != 1 || got.Held[0].ID != held {
				t.Fatalf("after the upgrade, the near end has %+v", got)
			}
			if got := far.links(); got.Links[0].Waiting != 1 || len(far.logged(outbound)) > 0 {
				t.Fatalf("after the upgrade, the far end has %+v", got)
			}

			must(t, os.Remove(cut))
			near.until("the messages to cross", func() bool { return near.links().Links[0].Waiting+far.links().Links[0].Waiting == 0 })
			if got := near.links().Held; len(got) != 1 || len(far.logged("pong")) > 0 {
				t.Fatalf("before any approval, the near end holds %+v", got)
			}
			near.run("approve", fmt.Sprint(held))
			far.until("the session's answer, and the receipt for it", func() bool {
				return len(far.logged("pong")) > 0 && far.logged(heldText)[0].State == api.Replied
			})

			for _, text := range []string{outbound, inbound, heldText, "pong"} {
				if here, there := len(near.logged(text)), len(far.logged(text)); here != 1 || there != 1 {
					t.Errorf("%q is in the near log %d times, and in the far log %d times", text, here, there)
				}
			}
			copies, _ := filepath.Glob(filepath.Join(far.folder.Attachments(), "*"))
			if len(copies) != 1 || testkit.Read(t, copies[0]) != "attached words" {
				t.Errorf("the far end's attachments are %q", copies)
			}
			if inboxes := far.run("inbox", "--as", "bob") + near.run("inbox", "--as", "alice"); !strings.Contains(inboxes, "café ✓") || !strings.Contains(inboxes, inbound) {
				t.Errorf("the inboxes hold:\n%s", inboxes)
			}
		})
	}
}

// buildHub puts today's relay-hub beside relayProgram.
func buildHub(t *testing.T) {
	t.Helper()
	_, err := testkit.Build(filepath.Dir(relayProgram), "relay-hub")
	must(t, err)
}
