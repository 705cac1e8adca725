package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/link"
)

// pair is two homes, and a command that leads from the first to the second.
type pair struct {
	*machine
	far     *machine
	farTemp string
	via     string
}

func newPair(t *testing.T) *pair {
	t.Parallel()
	p := &pair{machine: newMachine(t), far: newMachine(t), farTemp: t.TempDir()}
	p.far.env = append(p.far.env, "TMPDIR="+p.farTemp, "PATH="+p.far.home+"/bin:/usr/bin:/bin")
	p.via = "printf 'Welcome!'; /usr/bin/env -i " + strings.Join(p.far.env, " ")
	return p
}

// relay requires an exit status, and output that matches each pattern.
func (m *machine) relay(want int, words []string, patterns ...string) string {
	m.t.Helper()
	output := m.run(want, m.command(words...))
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			m.t.Fatalf("%q printed no %q:\n%s", words, pattern, output)
		}
	}
	return output
}

func words(line string, more ...string) []string { return append(strings.Fields(line), more...) }

// eventually repeats a command until its output matches, and returns the pattern's last group.
func (m *machine) eventually(line, pattern string) string {
	m.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		output, _ := m.command(words(line)...).CombinedOutput()
		if match := regexp.MustCompile(pattern).FindSubmatch(output); match != nil {
			return string(match[len(match)-1])
		}
		if time.Now().After(deadline) {
			m.t.Fatalf("%q never printed %q:\n%s", line, pattern, output)
		}
	}
}

type linkDocument struct {
	NameThere, State    string
	Accept, AcceptThere string
	Notes               []string
	Here, There         struct {
		Changes []struct{ Action, Path, Diff string }
	}
}

func (p *pair) link(flags ...string) (document linkDocument) {
	p.t.Helper()
	output := p.relay(0, append(words("link web --json --via", p.via), flags...))
	p.check(json.Unmarshal([]byte(output), &document))
	return document
}

// pretendSSH gives the near machine an ssh that leads to the far one.
func (p *pair) pretendSSH() {
	p.write(p.home+"/bin/ssh", "#!/bin/sh\n"+p.via+" sh\n")
	p.check(os.Chmod(p.home+"/bin/ssh", 0o755))
	p.env = append(p.env, "PATH="+p.home+"/bin")
}

func (p *pair) wantNoCopyThere() {
	p.t.Helper()
	if left, _ := os.ReadDir(p.farTemp); len(left) > 0 {
		p.t.Fatalf("left in the far side's temporary folder: %v", left)
	}
}

func (m *machine) record(name string) string {
	return filepath.Join(m.home, ".agent-relay-setup", "links", name+".json")
}

// pretendSession makes a process pass for the session claude-api, and returns what it is handed.
func (m *machine) pretendSession(pid int) <-chan string {
	socket := filepath.Join(m.home, "inbox.sock")
	inbox, err := net.Listen("unix", socket)
	m.check(err)
	m.t.Cleanup(func() { _ = inbox.Close() })
	handed := make(chan string, 100)
	go func() {
		for conn, err := inbox.Accept(); err == nil; conn, err = inbox.Accept() {
			if text, _ := io.ReadAll(conn); len(text) > 0 {
				handed <- string(text)
			}
			_ = conn.Close()
		}
	}()
	start := ""
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil { // only Linux needs it
		start = strings.Fields(string(stat))[21]
	}
	m.write(filepath.Join(m.home, ".claude", "sessions", fmt.Sprint(pid, ".json")), fmt.Sprintf(
		`{"procStart":%q,"sessionId":"one","cwd":"%s/api","entrypoint":"cli","peerProtocol":1,"messagingSocketPath":%q,"status":"idle"}`,
		start, m.home, socket))
	return handed
}

func (m *machine) idleProcess() int {
	cmd := exec.CommandContext(m.t.Context(), "/bin/sleep", "600")
	m.check(cmd.Start())
	m.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd.Process.Pid
}

func TestLinkAppliesItsPreviewAndLeavesBothHomesAsFound(t *testing.T) {
	p := newPair(t)
	here, there := p.tree(), p.far.tree()
	shown := p.relay(0, words("link web --dry-run --via", p.via),
		"can prompt any session on web", "without asking here", "without asking on web", "change on web", "links/web.json")
	if regexp.MustCompile(`s3cret|"SX[A-Z0-9]{50}`).MatchString(shown) {
		t.Errorf("the preview shows a secret:\n%s", shown)
	}
	preview := p.link("--dry-run")
	p.wantTree(here)
	p.far.wantTree(there)
	p.wantNoCopyThere()

	result := p.link("--yes")
	if result.State != "up" || fmt.Sprint(result.Here, result.There) != fmt.Sprint(preview.Here, preview.There) {
		t.Fatalf("previewed %+v\nand did %+v", preview, result)
	}
	p.wantNoCopyThere()
	if again := p.link("--yes"); len(again.Here.Changes)+len(again.There.Changes) > 0 {
		t.Errorf("a second run changed %+v", again)
	}

	p.far.relay(0, words("inbox --as bob"))
	p.eventually("agents", "bob@web")
	p.relay(0, words("send bob@web hello"))
	p.far.eventually("inbox --as bob", `(?s)tester@`+regexp.QuoteMeta(result.NameThere)+`.*hello`)
	p.relay(0, words("links"), `web +up +replies +all`)
	p.relay(0, words("status"), `Link to web +up`)

	p.relay(0, words("unlink web --uninstall-there --dry-run"), "change on web", `edit +~/.claude/settings.json`)
	p.relay(0, words("unlink web --uninstall-there --yes"), "The link to web is removed", `1 stored message deleted`)
	p.far.wantTree(there)
	p.relay(0, words("uninstall --yes"))
	p.wantTree(here)
}

func TestLoginsAreSavedOnlyWithConsentAndGoWithTheLink(t *testing.T) {
	p := newPair(t)
	p.pretendSSH()
	here := p.tree()
	p.relay(0, words("link box --dry-run"), "links/hub")
	p.wantTree(here)

	p.relay(0, words("link box --yes"))
	path := link.LoginsPath(p.relayFolder())
	p.stopRelay()
	saved := p.read(path)
	if !strings.Contains(saved, `"time"`) {
		t.Errorf("the saved logins are %s", saved)
	}
	p.relay(0, words("link box --dry-run"))
	if p.read(path) != saved {
		t.Error("a dry run saved its login")
	}
	p.relay(0, words("uninstall --yes"))
	p.wantTree(here)
}

func TestUninstallListsWhatStaysOnOtherMachines(t *testing.T) {
	p := newPair(t)
	here, there := p.tree(), p.far.tree()
	p.link("--yes")
	p.relay(0, words("uninstall --yes"), "On web .* relay stays set up.*agent-relay-probe uninstall")
	p.wantTree(here)
	p.far.relay(0, words("uninstall --yes"), "the other end of the link stays")
	p.far.wantTree(there)
}

func TestUnlinkRemovesBothKeys(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes").NameThere
	p.relay(0, words("unlink web --yes"), "relay stays set up on web")
	for _, path := range []string{p.record("web"), p.far.record(name)} {
		if _, err := os.Stat(filepath.Dir(path)); err == nil {
			t.Errorf("%s is left", filepath.Dir(path))
		}
	}
	p.relay(1, words("unlink web --yes"), `no link called "web"`)
}

func TestALinkWhoseFarSideIsGone(t *testing.T) {
	p := newPair(t)
	p.link("--yes", "--accept", "all")
	p.far.relay(0, words("uninstall --yes")) // as in a rebuilt container
	p.eventually("status", `(?s)Link to web +down.*relay link web`)
	p.relay(1, words("status"))
	p.relay(0, words("link web --yes"), "Linked to web", "with new keys", `web can prompt any session here`)

	p.far.relay(0, words("uninstall --yes"))
	p.far.write(p.far.home+"/bin/sh", "#!/bin/sh\necho 'No such container: web' >&2; exit 1\n")
	p.check(os.Chmod(p.far.home+"/bin/sh", 0o755))
	p.eventually("links", `web +down`)
	p.relay(0, words("link web --accept hold --yes"), `approves \(hold\)`)
	p.relay(1, words("unlink web --uninstall-there --yes"), "No such container: web", "Nothing was changed")
	p.relay(0, words("unlink web --yes"), "web could not be told")
	p.relay(0, words("links"), "No machine is linked")
}

func TestACopiedHomeLeavesTheOriginalsLinkAlone(t *testing.T) {
	p := newPair(t)
	original := p.link("--yes").NameThere
	copied := &pair{machine: newMachine(t), via: p.via}
	p.run(0, exec.Command("cp", "-Rp", p.home+"/.claude", copied.home))
	p.check(os.Mkdir(copied.home+"/.agent-relay-setup", 0o700))
	for _, name := range words("bin links core-settings.json claude-permission-rules.json") {
		p.run(0, exec.Command("cp", "-Rp", p.home+"/.agent-relay-setup/"+name, copied.home+"/.agent-relay-setup"))
	}
	copied.relay(0, words("unlink web --dry-run"), "belongs to the original")
	if name := copied.link("--yes").NameThere; name != original+"-2" {
		t.Errorf("the copy is called %s there", name)
	}
	p.eventually("links", "web +up")
}

func TestTheFarSideCannotPreventAnUnlink(t *testing.T) {
	p := newPair(t)
	p.link("--yes")
	probe := p.far.home + "/.agent-relay-setup/bin/agent-relay-probe"
	p.check(os.Remove(probe))
	p.far.write(probe, `#!/bin/sh
echo '{"setupProtocol":1,"linkProtocol":1}'; read -r request; echo '{}'
while read -r request; do echo '{"changed":true}'; done`)
	p.check(os.Chmod(probe, 0o755))
	p.relay(0, words("unlink web --dry-run"), "Nothing can be changed on web")
	p.relay(0, words("unlink web --yes"))
	p.relay(0, words("links"), "No machine is linked")
}

func TestHeldMessagesWaitForAPerson(t *testing.T) {
	p := newPair(t)
	name := p.link("--yes").NameThere
	handed := p.pretendSession(p.idleProcess())
	p.far.eventually("agents", "claude-api@")

	p.far.relay(0, words("send claude-api@"+name, "no \x1b[2J"+strings.Repeat("x", 5000)+" the end"))
	id := p.eventually("links", `(?s)Held: message (\d+) from @tester@web.*no \\x1b.*bytes more`)
	p.relay(0, words("links "+id), "the end")
	p.relay(0, words("decline "+id), "Declined")
	p.far.eventually("log", "declined")
	p.relay(1, words("approve "+id))

	p.far.relay(0, words("send claude-api@"+name+" yes"))
	id = p.eventually("links", `Held: message (\d+) from`)
	if len(handed) > 0 {
		t.Fatalf("handed over without approval: %s", <-handed)
	}
	p.relay(0, words("approve "+id), "Approved for @claude-api")
	select {
	case <-handed:
	case <-time.After(time.Minute):
		t.Fatal("the approved message was not handed over")
	}
}

func TestASessionCannotLinkOrApprove(t *testing.T) {
	p := newPair(t)
	p.link("--yes")
	record := p.read(p.record("web"))
	inThread := p.command(words("link web --accept all --yes")...)
	inThread.Env = append(inThread.Env, "CODEX_THREAD_ID=1")
	p.run(1, inThread)

	p.pretendSession(os.Getpid())
	for _, line := range []string{"link web --accept all --yes", "link other --via env --dry-run", "unlink web --yes", "approve 1", "decline 1", "links 1"} {
		p.relay(1, words(line+" --json"), "not_a_person")
	}
	if p.read(p.record("web")) != record {
		t.Error("the link has changed")
	}
}

func TestLinkRefusalsWriteNothing(t *testing.T) {
	p := newPair(t)
	here := p.tree()
	p.relay(1, words("link me --yes --via", "/usr/bin/env PATH=/usr/bin:/bin"), "me is this machine")
	p.relay(1, words("link web --yes --via", "echo 'No such container' >&2; false"), "No such container")
	p.relay(1, words("link web --yes --via", p.via+" HOME=/nowhere"), "on web: .*HOME does not name a folder", "On web: Set HOME")
	p.relay(1, words("link box --yes"), "no ssh on the PATH")
	p.relay(1, words("link bob --yes --join relay1-cut"), "not a whole invitation")
	p.relay(2, words("link web --via", p.via), "no terminal")
	for _, flags := range []string{"--name direct", "--name a/b", "--accept most", "--accept=", "--share /nowhere", "--tools-there vim", "--nats x", "--creds x"} {
		p.relay(2, append(words("link web --yes --via", p.via), words(flags)...))
	}
	p.wantTree(here)
}

func TestLinkToAnotherPlatform(t *testing.T) {
	p := newPair(t)
	p.far.write(p.far.home+"/bin/uname", "#!/bin/sh\ncase $1 in -s) echo FreeBSD;; *) echo riscv64;; esac\n")
	p.check(os.Chmod(p.far.home+"/bin/uname", 0o755))
	// Another program of that name.
	p.far.write(p.far.home+"/bin/relay", "#!/bin/sh\necho 'unknown command' >&2; exit 2\n")
	p.check(os.Chmod(p.far.home+"/bin/relay", 0o755))
	p.relay(1, words("link web --yes --via", p.via), "unknown command", "GOOS=freebsd GOARCH=riscv64", "--program")
	p.far.write(p.far.home+"/bin/relay", "#!/bin/sh\necho '{\"setupProtocol\":99}'\n")
	p.relay(1, words("link web --yes --via", p.via), "Upgrade relay on this machine")

	p.check(os.Remove(p.far.home + "/bin/relay"))
	p.check(os.Symlink(program, p.far.home+"/bin/relay"))
	p.link("--yes")
	p.link("--yes", "--program", otherBuild)
	if p.read(p.far.home+"/.agent-relay-setup/bin/agent-relay-probe") != p.read(otherBuild) {
		t.Error("the probe there is not the build that was named")
	}
}

func TestLinkWizardAsksAgainWhenAFileThereChanges(t *testing.T) {
	p := newPair(t)
	here := p.tree()
	s := p.open(50, 160, "link", "web", "--via", p.via)
	toConsent := func() {
		s.press(enter, "without asking here")
		s.press(enter, "on web")
		s.press(enter, "will change here")
		s.press(enter, "on web")
		s.press(enter, "Make these changes?", "On this machine", "On web")
	}
	s.press("", "A link to web", "Found on web")
	toConsent()
	p.far.write(p.far.settings, `{"model": "haiku"}`)
	there := p.far.tree()
	s.press("y", "A file changed after the preview")
	p.wantTree(here)
	p.far.wantTree(there)
	toConsent()
	s.press("y", "Ping a session on web?")
	p.far.pretendSession(p.idleProcess())
	s.press("", "Ping claude-api@web")
	s.press(enter, "Linked to web")
	s.end(enter, 0)
	p.wantNoCopyThere()
}

func TestLinkWizardChangesTheTermsAndSkipsBookkeeping(t *testing.T) {
	p := newPair(t)
	p.link("--yes")
	s := p.open(24, 80, "link", "web")
	s.press("", "Go on with these terms")
	s.press(down, "❯ Change what this machine")
	s.press(enter, "a person approves", "(hold)")
	s.press(down, "❯ Change what web")
	s.press(enter, "one answer", "(replies)")
	s.press("g", "❯ Go on")
	s.press(enter, "Make these changes?", "links/web.json")
	s.press("y", "Ping a session on web?")
	s.press(enter, "Linked to web")
	s.end(enter, 0)
	p.eventually("links", "web +up +hold +replies")
}

func TestInitsMenuLinksAndUnlinks(t *testing.T) {
	p := newPair(t)
	p.relay(0, words("init --yes"))
	p.pretendSSH()
	there := p.far.tree()
	answer := func(want int, lines string) string {
		cmd := p.command("init", "--plain")
		cmd.Stdin = strings.NewReader(lines)
		return p.run(want, cmd)
	}
	answer(exitCancelled, "4\nme@Box\n\nn\n")
	p.far.wantTree(there)
	p.wantNoCopyThere()
	if output := answer(0, "4\nme@Box\n\ny\n\n"); !strings.Contains(output, "Linked to box") {
		t.Error(output)
	}
	if output := answer(0, "5\ny\n"); !strings.Contains(output, "The link to box is removed") {
		t.Error(output)
	}
	p.far.relay(0, words("links"), "No machine is linked")
}
