package relay_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/probe"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

// patience is for what should happen at once, on a busy machine.
const patience = 30 * time.Second

// TestMain lets the test binary stand in for the probe, so that the relay is a real process
// and knows its callers from the real kernel.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == host.ProbeName {
		h := host.Host{
			Env: os.Environ(), OS: runtime.GOOS, UID: os.Geteuid(), Executable: os.Args[0],
			ManagedDir: filepath.Join(string(host.FolderOfProbe(os.Args[0])), "..", "managed"),
		}
		os.Exit(probe.Main(h, os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}
	m.Run()
}

// rig is a home in which setup has run. Its path needs quoting.
type rig struct {
	testing.TB
	grant.Speller
	host     host.Host
	folder   host.Folder
	login    string
	settings record.Record
}

func newRig(t testing.TB) *rig {
	t.Helper()
	root := testkit.ShortTempDir(t)
	home := filepath.Join(root, "o'n eil")
	r := &rig{TB: t, login: filepath.Join(home, ".claude")}
	r.host = host.Host{Env: []string{"HOME=" + home, "USER=tester"}, OS: runtime.GOOS, UID: os.Geteuid(), WorkDir: home}
	r.folder = host.FolderOf(r.host)
	r.Speller = grant.Speller{Probe: host.ProbeIn(string(r.folder)), Socket: r.folder.Socket(r.host.UID)}
	t.Cleanup(func() {
		r.stop()
		races, _ := filepath.Glob(filepath.Join(root, "race.*")) // see race_test.go
		for _, report := range races {
			t.Error(testkit.Read(t, report))
		}
		testkit.Must(t, os.RemoveAll(root)) // it fails if something still writes there
	})
	program, err := os.Executable()
	testkit.Must(t, err)
	testkit.Must(t, os.MkdirAll(filepath.Dir(r.Probe), 0o700))
	testkit.Must(t, os.Symlink(program, r.Probe))
	r.sessionFile(func(s *record.Record) {
		s.Choices = record.Choices{Tools: []string{"claude", "opencode"}, Probe: r.Probe, Socket: r.Socket}
		s.Parts = map[string]record.Part{"claude": record.PartOf(map[string]any{"logins": []string{r.login}})}
	})
	return r
}

func (r *rig) sessionFile(change func(*record.Record)) {
	change(&r.settings)
	testkit.Write(r, r.folder.Settings()+".new", string(r.settings.EncodeSettings()))
	testkit.Must(r, os.Rename(r.folder.Settings()+".new", r.folder.Settings()))
}

func (r *rig) stop() { testkit.Must(r, daemon.Stop(r.folder, []string{r.Socket})) }

// pid returns the running relay's.
func (r *rig) pid() int {
	conn, err := net.Dial("unix", r.Socket)
	testkit.Must(r, err)
	defer conn.Close()
	relay, err := proc.PeerOf(conn)
	testkit.Must(r, err)
	return relay.PID
}

func (r *rig) eventually(what string, done func() bool) {
	r.Helper()
	testkit.Eventually(r, patience, what, done)
}

func (r *rig) contains(got string, wants ...string) {
	r.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			r.Errorf("missing %q in:\n%.2000s", want, got)
		}
	}
}

// refused requires an error whose cause or hint holds each of wants.
func (r *rig) refused(err error, wants ...string) {
	r.Helper()
	if err == nil {
		r.Fatalf("no error; want one with %q", wants)
	}
	r.contains(err.Error()+"\n"+problem.From(err).Hint, wants...)
}

// person is a client whose calls must work.
type person struct {
	*client.Client
	r *rig
}

func (r *rig) person(name string) person {
	client, err := client.Connect(r.host, name)
	testkit.Must(r, err)
	return person{client, r}
}

func (p person) send(draft client.Draft) api.Receipt {
	p.r.Helper()
	receipt, err := p.Send(p.r.Context(), draft)
	testkit.Must(p.r, err)
	return receipt
}

func (p person) dm(to, text string) api.Receipt {
	p.r.Helper()
	return p.send(client.Draft{To: to, Text: text})
}

func (p person) try(draft client.Draft) error {
	_, err := p.Send(p.r.Context(), draft)
	return err
}

func (p person) unread() (messages []api.Message) {
	p.r.Helper()
	testkit.Must(p.r, p.InboxPages(p.r.Context(), func(page []api.Message) error {
		messages = append(messages, page...)
		return nil
	}))
	return messages
}

// inbox returns the unread messages as "from: text".
func (p person) inbox() []string {
	p.r.Helper()
	messages := p.unread()
	var lines []string
	for _, m := range messages {
		lines = append(lines, m.From+": "+m.Text)
	}
	return lines
}

func (r *rig) agents() []api.Agent {
	r.Helper()
	agents, err := r.person("").Agents(r.Context())
	testkit.Must(r, err)
	return agents
}

// listed returns the zero value for a name that is not listed.
func (r *rig) listed(name string) api.Agent {
	r.Helper()
	for _, agent := range r.agents() {
		if agent.Name == name {
			return agent
		}
	}
	return api.Agent{}
}

// statesInLog returns the state of each message, oldest first.
func (r *rig) statesInLog() string {
	r.Helper()
	r.agents() // has the relay look for sessions now
	var states []string
	testkit.Must(r, r.person("").Log(r.Context(), client.LogQuery{}, func(page api.LogPage) error {
		for _, entry := range page.Messages {
			states = append(states, string(entry.State))
		}
		return nil
	}))
	return strings.Join(states, " ")
}

func (r *rig) names() string {
	r.Helper()
	var names []string
	for _, agent := range r.agents() {
		names = append(names, agent.Name)
	}
	return strings.Join(names, " ")
}

// shell is a process under which commands run, as they do under a coding tool.
type shell struct {
	r      *rig
	cmd    *exec.Cmd
	input  io.Writer
	output *bufio.Reader
}

func (r *rig) shell(env ...string) *shell {
	s := &shell{r: r, cmd: exec.Command("/bin/sh")}
	s.cmd.Env = append([]string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0", "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + r.host.ManagedDir}, env...)
	input, err := s.cmd.StdinPipe()
	testkit.Must(r, err)
	output, err := s.cmd.StdoutPipe()
	testkit.Must(r, err)
	s.input, s.output = input, bufio.NewReader(output)
	testkit.Must(r, s.cmd.Start())
	r.Cleanup(s.kill)
	return s
}

func (s *shell) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

func (s *shell) run(command string) (output string, status int) {
	s.r.Helper()
	fmt.Fprintf(s.input, "{\n%s\n} </dev/null 2>&1; printf '\\0%%s\\n' $?\n", command)
	output, err := s.output.ReadString(0)
	testkit.Must(s.r, err)
	_, err = fmt.Fscanln(s.output, &status)
	testkit.Must(s.r, err)
	return strings.TrimSuffix(output, "\x00"), status
}

func (s *shell) must(command string) string {
	s.r.Helper()
	output, status := s.run(command)
	if status != 0 {
		s.r.Fatalf("%s\nexit %d: %s", command, status, output)
	}
	return output
}

// fails requires the relay's refusal, with exit status 1.
func (s *shell) fails(command, code string, wants ...string) {
	s.r.Helper()
	output, status := s.run(command)
	if status != 1 {
		s.r.Errorf("%s\nexit %d, want 1: %s", command, status, output)
	}
	s.r.contains(output, append(wants, `{"ok":false,"error":{"code":"`+code+`"`)...)
}

// claudeWindow has what the relay sees of Claude Code: a process, its session file and its inbox.
type claudeWindow struct {
	*shell
	login       string // if not the rig's
	sessionFile map[string]any
	deliveries  chan string
}

// claude starts a session in a folder under the home. The changes, if any, are made to it first.
func (r *rig) claude(project string, changes ...func(*claudeWindow)) *claudeWindow {
	c := r.startingClaude(project, changes...)
	c.listen()
	return c
}

// withField gives a session file a value from the start.
func withField(key string, value any) func(*claudeWindow) {
	return func(c *claudeWindow) { c.sessionFile[key] = value }
}

// resume starts another process for the same conversation.
func (c *claudeWindow) resume() *claudeWindow {
	return c.r.claude("", func(next *claudeWindow) {
		next.login = c.login
		next.sessionFile["cwd"] = c.sessionFile["cwd"]
		next.sessionFile["sessionId"] = c.sessionFile["sessionId"]
	})
}

// startingClaude has written its session file, and has yet to open its inbox.
func (r *rig) startingClaude(project string, changes ...func(*claudeWindow)) *claudeWindow {
	c := &claudeWindow{shell: r.shell(), deliveries: make(chan string, 2000)}
	process, _ := proc.Find(c.cmd.Process.Pid)
	c.sessionFile = map[string]any{
		"pid": process.PID, "procStart": strconv.FormatUint(process.Start, 10), "sessionId": fmt.Sprint("session-", process.PID),
		"cwd": filepath.Join(r.host.Home(), project), "entrypoint": "cli", "peerProtocol": 1,
		"messagingSocketPath": filepath.Join(r.host.Home(), fmt.Sprint(process.PID, ".sock")),
	}
	for _, change := range changes {
		change(c)
	}
	c.set("status", "idle")
	return c
}

func (c *claudeWindow) set(key string, value any) {
	c.sessionFile[key] = value
	data, err := json.Marshal(c.sessionFile)
	testkit.Must(c.r, err)
	testkit.Write(c.r, c.sessionFilePath()+".new", string(data))
	testkit.Must(c.r, os.Rename(c.sessionFilePath()+".new", c.sessionFilePath()))
}

func (c *claudeWindow) sessionFilePath() string {
	return filepath.Join(cmp.Or(c.login, c.r.login), "sessions", fmt.Sprint(c.sessionFile["pid"], ".json"))
}

// inboxWrapper is the wrapper that Claude Code takes off a text.
var inboxWrapper = regexp.MustCompile(`(?s)^<cross-session-message [^>]*>\n(.*)\n</cross-session-message>$`)

func (c *claudeWindow) listen() {
	inbox, err := net.Listen("unix", c.sessionFile["messagingSocketPath"].(string))
	testkit.Must(c.r, err)
	c.r.Cleanup(func() { _ = inbox.Close() })
	go func() {
		for {
			conn, err := inbox.Accept()
			if err != nil {
				return
			}
			var frame struct {
				Type    string
				Message struct{ Role, Content string }
			}
			if json.NewDecoder(conn).Decode(&frame) == nil && frame.Type == "user" && frame.Message.Role == "user" {
				c.deliveries <- inboxWrapper.ReplaceAllString(frame.Message.Content, "$1")
			}
			_ = conn.Close()
		}
	}()
}

func (c *claudeWindow) next() string {
	c.r.Helper()
	select {
	case text := <-c.deliveries:
		return text
	case <-time.After(patience):
		c.r.Fatal("nothing reached the inbox")
		return ""
	}
}

// read runs the command in the next pointer.
func (c *claudeWindow) read() string {
	c.r.Helper()
	return c.must(c.r.hint(c.next(), "read & reply"))
}

// hint returns the command in a frame's bracketed line.
func (r *rig) hint(text, label string) string {
	r.Helper()
	found := regexp.MustCompile(`(?m)^\[` + label + `[^:]*: (.*)\]$`).FindStringSubmatch(text)
	if found == nil {
		r.Fatalf("no %s line in:\n%s", label, text)
	}
	return found[1]
}

func (r *rig) reply(message, text string) string {
	r.Helper()
	return strings.Replace(r.hint(message, "reply"), "your reply", text, 1)
}

type pointer struct{ Session, Ref, Text string }

// poll does what the plugin does, so this process is OpenCode to the relay. Each session is
// "id status", and its token is "token-" and its id.
func (r *rig) poll(ctx context.Context, handed []string, sessions ...string) ([]pointer, error) {
	var list []map[string]string
	for _, session := range sessions {
		id, status, _ := strings.Cut(session, " ")
		list = append(list, map[string]string{"id": id, "status": status, "rights": "confined", "token": "token-" + id, "directory": "/src/web"})
	}
	body, _ := json.Marshal(map[string]any{"sessions": list, "handed": handed})
	answer, err := api.Call[struct{ Pointers []pointer }](ctx, api.Endpoint{Socket: r.Socket}, "POST", "/opencode/poll", strings.NewReader(string(body)))
	return answer.Pointers, err
}

// openCode joins sessions, and leaves no poll open.
func (r *rig) openCode(wantNames string, sessions ...string) {
	r.Helper()
	r.agents() // starts the relay
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go r.poll(ctx, nil, sessions...) //nolint:errcheck // it is cancelled
	r.eventually(wantNames, func() bool { return r.names() == wantNames })
}
