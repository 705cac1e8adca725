package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/disk"
)

func TestUninstallingThereCanKeepItsMessages(t *testing.T) {
	p := newPair(t)
	p.link("--yes")
	p.far.relay(0, words("send #notes keep-me"))
	p.relay(exitUsage, words("unlink web --yes --keep-messages"), "goes with --uninstall-there")

	probe := p.far.home + "/.agent-relay-setup/bin/agent-relay-probe"
	p.check(os.Rename(probe, p.far.home+"/probe"))
	p.far.write(probe, "#!/bin/sh\necho '{\"setupProtocol\":1,\"linkProtocol\":1}'; while read -r request; do echo '{}'; done")
	p.check(os.Chmod(probe, 0o755))
	p.relay(1, words("unlink web --yes --uninstall-there --keep-messages"), "too old", "Nothing was changed")
	p.check(os.Rename(p.far.home+"/probe", probe))

	p.relay(0, words("unlink web --yes --uninstall-there --keep-messages"), "The link to web is removed", "as you asked")
	if disk.Exists(probe) {
		t.Error("the probe is still there")
	}
	p.far.relay(0, words("log"), "keep-me")
}

func TestAChangeOfMachineIDLeavesOneLink(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes", "--accept-there", "replies").NameThere
	p.relay(0, words("inbox --as alice"))
	p.far.eventually("agents", "alice@"+regexp.QuoteMeta(name))
	p.stopRelay()
	var formerHome string
	p.editLink("web", func(c *link.Config) {
		c.Fingerprint = "the earlier machine id"
		formerHome = c.FormerHome(p.relayFolder())
		if home := c.FormerHome(p.far.relayFolder()); home != "" {
			t.Errorf("a copy in another folder claims the home %q", home)
		}
	})
	p.far.editLink(name, func(c *link.Config) { c.PeerHome = formerHome })
	p.far.eventually("links", name+" +down")
	p.far.relay(0, words("send alice@"+name+" waiting"))

	p.wantTerms(p.link("--yes"), "replies", "replies")
	p.far.wantLinks(name)
	p.eventually("inbox --as alice", "waiting")
}

func TestANewPasswordKeepsTheLink(t *testing.T) {
	t.Parallel()
	alice, bob := newMachine(t), newMachine(t)
	nats, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, AuthTimeout: 60,
		Users: []*server.User{{Username: "me", Password: "old"}, {Username: "myself", Password: "new"}},
	})
	alice.check(err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	url := func(login string) string { return strings.Replace(nats.ClientURL(), "//", "//"+login+"@", 1) }
	invitation := regexp.MustCompile(`relay1-\S+`).FindString(alice.relay(0, words("link bob --yes --nats", url("me:old"))))
	bob.relay(0, words("link alice --yes --accept all --join "+invitation+" --nats", url("me:old")))

	bob.relay(1, words("link alice --yes --nats", url("me:wrong")), "(?i)authorization")
	bob.relay(0, words("link alice --yes --nats", url("myself:new")+","+url("myself:new")))
	bob.eventually("links", "alice +up +all +hold")
	if stored := bob.read(bob.record("alice")); !strings.Contains(stored, "myself:new") {
		t.Errorf("the link has not got the new login: %s", stored)
	}
}
