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
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/sys/proc"
)

// readersMachine is the machine that the manual imagines: it is set up, has the sessions that the
// examples name, and reaches other machines. Those are scratch homes, behind stand-ins for ssh and docker.
type readersMachine struct {
	*machine
	confined   io.Writer // the shell of claude-api, which must ask before commands
	invitation string
}

func newReadersMachine(t *testing.T) *readersMachine {
	m := &readersMachine{machine: newMachine(t)}
	box, web := newMachine(t), newMachine(t)
	for name, script := range map[string]string{
		"ssh":    `while [ "$1" != -- ]; do shift; done; shift 2; exec env -i ` + strings.Join(box.env, " ") + ` sh -c "$*"`,
		"docker": `shift 3; exec env -i ` + strings.Join(web.env, " ") + ` "$@"`,
		"git":    `echo '+ a change'`,
	} {
		path := filepath.Join(m.home, "bin", name)
		m.write(path, "#!/bin/sh\n"+script+"\n")
		m.check(os.Chmod(path, 0o755))
	}
	m.env = append(m.env, "PATH="+m.home+"/bin:"+filepath.Dir(program)+":/usr/bin:/bin")
	m.relay(0, words("init --yes --tools claude"))

	m.confined = m.startSession("api", "", "default")
	m.startSession("reviews", "codex-api", "default")
	m.startSession("web", "opencode-web", "default")
	m.startSession("shop", "", "default")
	m.startSession("ops", "", "bypassPermissions")
	box.startSession("api", "", "default")
	return m
}

var (
	asksQuestions = regexp.MustCompile(`^relay (init|uninstall|link|unlink|approve --all)\b`)
	messageID     = regexp.MustCompile(`\d+`)
	printedInvite = regexp.MustCompile(`--join (\S+)`)
)

// try runs an example, which must succeed. It fills in what a reader would: consent, the ids of
// held messages, a link to remove, a server's address and an invitation.
func (m *readersMachine) try(example string) {
	m.t.Helper()
	on, line := m.machine, example
	switch {
	case example == "relay console":
		console := m.open(24, 80, "console")
		console.press("", "claude-api")
		console.end(ctrlC, 0)
		return
	case strings.HasPrefix(example, "relay approve"), strings.HasPrefix(example, "relay cancel"):
		line = messageID.ReplaceAllStringFunc(line, func(string) string { return m.holdMessage() })
	case strings.HasSuffix(example, "--uninstall-there"):
		m.relay(0, words("link box --yes"))
	case strings.Contains(example, "--nats"):
		line = strings.Replace(line, "tls://nats.example.com", m.startNATS(), 1)
		on.saveCredentials("alice.creds")
	case strings.Contains(example, "--join"):
		line = strings.Replace(line, "INVITATION", m.invitation, 1)
		on = newMachine(m.t)
		on.env = append(on.env, "PATH="+filepath.Dir(program))
		on.saveCredentials("bob.creds")
	}
	if asksQuestions.MatchString(line) {
		line += " --yes"
	}
	shell := exec.Command("/bin/sh", "-c", line)
	shell.Env, shell.Dir = on.env, filepath.Join(on.home, "api")
	output := on.run(0, shell)
	if strings.Contains(example, "--wait") && !strings.Contains(output, "pong") {
		m.t.Errorf("%s printed no reply:\n%s", example, output)
	}
	if invite := printedInvite.FindStringSubmatch(output); invite != nil {
		m.invitation = invite[1]
	}
}

// holdMessage has the confined session write to the one that never asks, and returns the held message's id.
func (m *readersMachine) holdMessage() string {
	text := fmt.Sprint("deploy", time.Now().UnixNano())
	fmt.Fprintf(m.confined, "%s send claude-ops %s -n\n", program, text)
	return m.eventually("log --grep "+text, `→ @claude-ops · message (\d+) .*· held`)
}

var readCommand = regexp.MustCompile(`(?m)^\[read & reply: (.*)\]$`)

// startSession makes a shell pass for a Claude Code session that answers each message with "pong".
// It returns the shell's input.
func (m *machine) startSession(project, alias, mode string) io.Writer {
	folder, socket := filepath.Join(m.home, project), filepath.Join(m.home, project+".sock")
	m.check(os.MkdirAll(folder, 0o755))
	shell := exec.CommandContext(m.t.Context(), "/bin/sh")
	shell.Env, shell.Dir = append([]string{"PATH=/usr/bin:/bin"}, m.env...), folder
	input, err := shell.StdinPipe()
	m.check(err)
	m.check(shell.Start())
	inbox, err := net.Listen("unix", socket)
	m.check(err)
	m.t.Cleanup(func() { _, _ = inbox.Close(), shell.Wait() })
	go func() {
		for conn, err := inbox.Accept(); err == nil; conn, err = inbox.Accept() {
			var pointer struct{ Message struct{ Content string } }
			_ = json.NewDecoder(conn).Decode(&pointer) // the relay also connects only to see that the inbox is open
			_ = conn.Close()
			for _, read := range readCommand.FindAllStringSubmatch(pointer.Message.Content, -1) {
				fmt.Fprintf(input, `eval "$(%s | sed -n 's/^\[reply[^:]*: \(.*\)your reply\(.*\)\]$/\1pong\2/p')"`+"\n", read[1])
			}
		}
	}()

	process, _ := proc.Find(shell.Process.Pid)
	session, err := json.Marshal(map[string]any{
		"procStart": strconv.FormatUint(process.Start, 10), "sessionId": project, "cwd": folder, "entrypoint": "cli",
		"peerProtocol": 1, "messagingSocketPath": socket, "status": "idle", "name": alias, "nameSource": "user",
	})
	m.check(err)
	m.write(filepath.Join(m.home, ".claude", "projects", project, project+".jsonl"),
		fmt.Sprintf(`{"type":"user","timestamp":%q,"permissionMode":%q}`+"\n", time.Now().Add(time.Second).Format(time.RFC3339Nano), mode))
	m.write(filepath.Join(m.home, ".claude", "sessions", fmt.Sprint(process.PID, ".json")), string(session))
	return input
}

// startNATS returns the URL of a server on loopback that takes any credentials.
func (m *machine) startNATS() string {
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: m.t.TempDir()})
	m.check(err)
	nats.Start()
	m.t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(time.Minute) {
		m.t.Fatal("the NATS server did not start")
	}
	return nats.ClientURL()
}

func (m *machine) saveCredentials(name string) {
	account, err := nkeys.CreateAccount()
	m.check(err)
	user, err := nkeys.CreateUser()
	m.check(err)
	id, err := user.PublicKey()
	m.check(err)
	seed, err := user.Seed()
	m.check(err)
	token, err := jwt.NewUserClaims(id).Encode(account)
	m.check(err)
	file, err := jwt.FormatUserConfig(token, seed)
	m.check(err)
	m.write(filepath.Join(m.home, "api", name), string(file))
}
