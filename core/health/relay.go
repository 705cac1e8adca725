package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

const (
	// defaultTimeout is how long a relay has to answer, or to finish starting or leaving.
	defaultTimeout = 5 * time.Second
	lookAgain      = 20 * time.Millisecond

	// slowestRead is in bytes a second. The relay reads its whole store before it answers.
	slowestRead = 10 << 20
)

// checkRelay asks the relay if one runs, and otherwise reads the store as the next one would.
func (e *exam) checkRelay() {
	for start := time.Now(); ; time.Sleep(lookAgain) {
		relay, running := daemon.Find(e.folder)
		if running && relay.Stopped() {
			e.frozen(relay)
			return
		}
		// A setup that moves the socket finds the relay still on the old one.
		answer, err := e.ask(cmp.Or(relay.Socket, e.socket))
		if e.judge(relay, running, answer, err) {
			return
		}
		if time.Since(start) > defaultTimeout {
			e.unanswered(relay, running, err)
			return
		}
	}
}

func (e *exam) ask(socket string) (api.Health, error) {
	client := api.Endpoint{Socket: socket, Timeout: defaultTimeout}
	if info, err := os.Stat(e.folder.Messages()); err == nil {
		client.Timeout += time.Duration(info.Size()/slowestRead) * time.Second
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*client.Timeout)
	defer cancel()
	return api.Call[api.Health](ctx, client, http.MethodGet, "/health", nil)
}

// judge reports whether it could: a relay that is starting or leaving needs another look.
func (e *exam) judge(relay daemon.Process, running bool, answer api.Health, err error) bool {
	_, refused := problem.AsRefusal(err)
	switch {
	case err == nil && answer.Namespace == proc.Namespace() && !disk.SameFile(string(e.folder), answer.Folder):
		e.Findings.Fault("socket-taken", e.socket, "The relay of another setup answers on this socket.", otherSocket)
	case err == nil && answer.Store != nil && answer.Store.Code == store.CodeReplaced:
		return false
	case err == nil:
		e.checkNamespace(relay, answer.Namespace)
		e.checkStore(answer.Store)
		e.checkPager(answer.Pager)
	case refused && running:
		e.Findings.Fault("relay-refuses", e.socket, fmt.Sprintf("The relay refuses to say how it is: %v.", err), "See "+daemon.Log(e.folder)+".")
	case refused:
		e.Findings.Warn("socket-shared", e.socket, "A relay that setup did not start answers on this socket, and is used in place of the built-in one.", otherSocket)
	case errors.Is(err, os.ErrPermission):
		e.Findings.Fault("socket-blocked", e.socket, "This command may not connect to the relay's socket, as in a sandbox.", "Run it outside the sandbox.")
	case api.IsDown(err) && !running:
		return e.readStore()
	default:
		return false
	}
	return true
}

// checkNamespace names a relay on the other side of a container's wall. It knows sessions by their
// pids, which mean nothing across that wall.
func (e *exam) checkNamespace(relay daemon.Process, namespace string) {
	switch {
	case namespace == proc.Namespace():
	case relay.PID > 0:
		e.replace("relay-elsewhere", "The relay was started in a container or sandbox that shares this home folder, so it cannot see the sessions here.")
	default:
		e.Findings.Fault("relay-elsewhere", e.socket, "The relay runs outside this container or sandbox, so sessions in here cannot be messaged.",
			"Run the sessions outside, or give the container a home folder of its own and run `relay init` in it.")
	}
}

func (e *exam) unanswered(relay daemon.Process, running bool, err error) {
	switch {
	case daemon.Upgrading(e.folder):
		e.Findings.Fault("relay-upgrading", e.folder.Messages(), "The relay is upgrading its message store, and answers once that is done.", "It does so only once. Try again in a minute.")
	case running && relay.PID > 0:
		e.frozen(relay)
	case running:
		e.Findings.Fault("relay-frozen", e.socket, "The relay does not answer, and runs outside this container or on another machine.", "Run `relay init --yes` there.")
	case api.IsDown(err):
		e.Findings.Fault(store.CodeBusy, e.folder.Messages(), "Another process has the message store open, so the relay cannot start.",
			"End the process that `lsof` names for this file. The store is fine, so leave it.")
	default:
		e.socketTaken(err)
	}
}

func (e *exam) socketTaken(err error) {
	fix := otherSocket
	if pid := listenerOf(e.socket); pid > 0 {
		fix = fmt.Sprintf("If process %d is a stuck relay, end it: `kill -9 %d`. %s", pid, pid, otherSocket)
	}
	e.Findings.Fault("socket-taken", e.socket, fmt.Sprintf("Something that is not a working relay listens on this socket: %v.", err), fix)
}

func listenerOf(socket string) (pid int) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return 0
	}
	defer conn.Close()
	listener, _ := proc.PeerOf(conn)
	return listener.PID
}

func (e *exam) frozen(relay daemon.Process) {
	e.replace("relay-frozen", fmt.Sprintf("The relay (pid %d) is frozen: it runs and does not answer.", relay.PID))
	e.checkHeldStore()
}

func (e *exam) replace(code, cause string) {
	found := problem.Drift(code, e.socket, cause)
	found.Hint = "Run `relay init --yes`, which replaces it and keeps its messages."
	e.Findings = append(e.Findings, found)
	e.Replace = true
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
