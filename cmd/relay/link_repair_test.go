package main

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
)

func (m *machine) relayFolder() host.Folder { return host.FolderOf(host.Host{Env: m.env}) }

func (m *machine) stopRelay() { m.check(daemon.Stop(m.relayFolder(), nil)) }

func (m *machine) editLink(name string, edit func(*link.Config)) {
	config, err := link.Load(m.relayFolder(), name)
	m.check(err)
	edit(&config)
	m.check(link.Save(m.relayFolder(), config))
}

func (m *machine) wantLinks(names ...string) {
	m.t.Helper()
	if got := link.Names(m.relayFolder()); !slices.Equal(got, names) {
		m.t.Fatalf("the links are %q, want %q", got, names)
	}
}

// wantTerms requires a link's levels, and that none is marked as wider than before.
func (p *pair) wantTerms(got linkDocument, here, there string) {
	p.t.Helper()
	if got.Accept != here || got.AcceptThere != there || strings.Contains(strings.Join(got.Notes, " "), "widens") {
		p.t.Fatalf("the terms are %s and %s, want %s and %s; notes: %q", got.Accept, got.AcceptThere, here, there, got.Notes)
	}
}

// rebuild leaves the far machine with no relay, and the near one with none running.
func (p *pair) rebuild() {
	p.stopRelay()
	p.far.relay(0, words("uninstall --yes"))
}

func TestARepairKeepsTheAgreedTerms(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes", "--accept", "hold", "--accept-there", "hold", "--share", p.home+"/.claude").NameThere
	p.rebuild()
	p.check(os.RemoveAll(link.HubDir(p.relayFolder()))) // as if `relay link` had been killed before the far side was written
	p.wantTerms(p.link("--yes"), "hold", "hold")

	p.far.editLink(name, func(c *link.Config) { c.Accept = "all" }) // as if it had been killed while it narrowed the far side
	p.wantTerms(p.link("--yes"), "hold", "hold")
	p.far.eventually("links", name+" +up +hold")

	p.relay(0, words("link web --dry-run --accept all --accept-there replies --share /"),
		"widens what this machine accepts, from hold to all", "widens what web accepts, from hold to replies", "widens what web can see")
}

func TestARepairKeepsWhatTheFarPersonChose(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes").NameThere
	p.far.relay(0, words("link --yes --accept hold --share", p.far.home+"/.claude", name))
	p.eventually("links", "web +up +replies +hold")

	p.stopRelay()
	agreed := p.read(p.record("web"))
	p.editLink("web", func(c *link.Config) { c.Fingerprint = "another machine id" })
	p.far.editLink(name, func(c *link.Config) { c.PeerHome = "another machine id" })
	p.check(os.Rename(link.HubDir(p.relayFolder()), p.home+"/hub")) // so that only the far side knows its terms
	p.relay(0, words("link web --dry-run"), `on web only with a message that a person approves`, regexp.QuoteMeta(p.far.home+`/.claude"`), "relay unlink "+name)
	p.check(os.Rename(p.home+"/hub", link.HubDir(p.relayFolder())))
	p.write(p.record("web"), agreed)

	p.rebuild()
	p.wantTerms(p.link("--dry-run"), "replies", "hold")

	p.check(os.RemoveAll(link.HubDir(p.relayFolder())))
	p.editLink("web", func(c *link.Config) { c.AcceptThere = "" }) // as the first release stored it
	p.wantTerms(p.link("--dry-run"), "replies", "hold")
	p.write(p.record("web"), "damaged")
	p.wantTerms(p.link("--dry-run"), "hold", "hold")
}

func TestLinkingAgainAfterAnUnlinkThatWasNotHeardLeavesOneLink(t *testing.T) {
	t.Parallel()
	t.Run("this release's end", func(t *testing.T) { linkAgainAfterAnUnheardUnlink(newPair(t), func(*link.Config) {}) })
	t.Run("the first release's end", func(t *testing.T) { linkAgainAfterAnUnheardUnlink(newPair(t), asFirstRelease) })
}

func asFirstRelease(c *link.Config) { c.PeerHome, c.AcceptThere = "", "" }

func TestANamesakeLeavesALinkThatIsUpAlone(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes").NameThere
	p.far.editLink(name, asFirstRelease)
	p.far.eventually("links", name+" +up")
	namesake := &pair{machine: newMachine(t), via: p.via}
	if got := namesake.link("--dry-run").NameThere; got != name+"-2" {
		t.Errorf("the namesake is called %s there", got)
	}
}

func linkAgainAfterAnUnheardUnlink(p *pair, editFarEnd func(*link.Config)) {
	away := p.home + "/away"
	p.via = "test ! -e " + away + " || exit 1; " + p.via
	name := p.link("--yes", "--accept-there", "replies").NameThere
	p.far.editLink(name, editFarEnd)
	p.relay(0, words("inbox --as alice"))
	p.far.eventually("agents", "alice@"+regexp.QuoteMeta(name))

	p.write(away, "")
	p.stopRelay()
	p.far.eventually("links", name+" +down")
	p.relay(0, words("unlink web --yes"), "web could not be told")
	p.far.relay(0, words("send alice@"+name+" waiting"))

	p.check(os.Remove(away))
	p.wantTerms(p.link("--yes"), "replies", "replies")
	p.far.wantLinks(name)
	p.eventually("inbox --as alice", "waiting")
}

func TestLinkingBackFromTheFarSideLeavesOneLink(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes").NameThere
	back := "/usr/bin/env -i PATH=/usr/bin:/bin " + strings.Join(p.env, " ")
	p.far.relay(1, words("link other-name --yes --via", back), "linked to this machine already", "--name "+name)

	p.far.relay(0, words("link --yes "+name+" --via", back), "replaces the earlier link")
	p.wantLinks("web")
	p.far.wantLinks(name)
	p.eventually("links", "web +up +replies +all")
	p.far.eventually("links", name+" +up +all +replies")
}

func TestALinkSurvivesAnUpgradeThatMovesItsHub(t *testing.T) {
	p := newPair(t)
	packages := t.TempDir()
	install := func(version string) (relay func(line string, more ...string) string) {
		dir := filepath.Join(packages, version)
		p.check(os.Mkdir(dir, 0o755))
		p.run(0, exec.Command("cp", program, filepath.Join(filepath.Dir(program), link.HubName), dir))
		return func(line string, more ...string) string {
			cmd := p.command(words(line, more...)...)
			cmd.Path = filepath.Join(dir, filepath.Base(program))
			return p.run(0, cmd)
		}
	}
	install("1")("link web --yes --via", p.via)
	p.stopRelay()
	p.far.eventually("links", " +down")
	p.check(os.RemoveAll(filepath.Join(packages, "1")))
	p.check(os.RemoveAll(link.HubDir(p.relayFolder()))) // the first release kept no hub of its own

	install("2")("agents")
	p.far.eventually("links", " +up")
}

func TestStatusTellsTheRelayWhereTheAgentIs(t *testing.T) {
	p := newPair(t)
	p.link("--yes")
	config, err := link.Load(p.relayFolder(), "web")
	p.check(err)
	p.env = append(p.env, "SSH_AUTH_SOCK="+p.home+"/agent")
	p.eventually("status", "Link to web +up")
	if got := link.LoadMemory(p.relayFolder(), config.ID).AgentSocket; got != p.home+"/agent" {
		t.Errorf("the link's agent is %q", got)
	}
}

func TestLinkFailsWhenItsServerCannotCarryIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	nats := startServer(t)
	certificate := httptest.NewTLSServer(nil)
	certificate.Close()
	m.write(m.home+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate().Raw})))
	m.env = append(m.env, "SSL_CERT_FILE="+m.home+"/ca.pem") // which a server without TLS does not need
	url := strings.Replace(nats.ClientURL(), "//", "//s3cret@", 1)
	shown := m.relay(0, words("link bob --yes --nats", url), "bob is invited", "does not hold your login")
	invitation := regexp.MustCompile(`relay1-\S+`).FindString(shown)
	joiner := newMachine(t)
	shown += joiner.relay(1, words("link alice --yes --join", invitation), "(?i)authorization")
	shown += joiner.relay(1, words("link alice --yes --join "+invitation+" --nats nats://s3cret,x@127.0.0.1:0"), "not a URL")
	shown += joiner.relay(0, words("link alice --yes --join "+invitation+" --nats", url))

	nats.Shutdown()
	m.eventually("links", "bob +down.*\n[^$]*127.0.0.1")
	shown += m.relay(1, words("link bob --yes"), "saved, but it is down", "127.0.0.1")
	shown += m.relay(0, words("link bob --yes --accept replies"), "down for now")
	if strings.Contains(shown, "s3cret") {
		t.Errorf("the login was shown:\n%s", shown)
	}
}

// startServer starts a NATS server on loopback whose token is s3cret.
func startServer(t *testing.T) *server.Server {
	running, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, Authorization: "s3cret", AuthTimeout: 60,
	})
	if err != nil {
		t.Fatal(err)
	}
	running.Start()
	t.Cleanup(running.Shutdown)
	if !running.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return running
}
