package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

const (
	// answerTimeout is how long a relay has to answer, or to finish starting or exiting.
	answerTimeout = 5 * time.Second
	retryInterval = 20 * time.Millisecond

	// slowestRead, in bytes a second, extends the timeout: the relay reads its whole store before it answers.
	slowestRead = 10 << 20
)

// checkRelay asks the relay if one runs, and otherwise reads the store as the next one would.
func (e *exam) checkRelay() {
	for start := time.Now(); ; time.Sleep(retryInterval) {
		relay, running := daemon.Find(e.folder)
		if running && relay.Stopped() {
			e.reportFrozen(relay)
			return
		}
		// A setup that moves the socket finds the relay still on the old one.
		answer, err := e.askHealth(cmp.Or(relay.Socket, e.socket))
		if e.interpret(relay, running, answer, err) {
			return
		}
		if time.Since(start) > answerTimeout {
			e.reportSilence(relay, running, err)
			return
		}
	}
}

// askHealth does not go through package client, which needs a relay that is known to be ours, and
// rewords a failure to connect. Here anything may be listening, and the exact error says what.
func (e *exam) askHealth(socket string) (api.Health, error) {
	client := api.Endpoint{Socket: socket, Timeout: answerTimeout}
	if info, err := os.Stat(e.folder.Messages()); err == nil {
		client.Timeout += time.Duration(info.Size()/slowestRead) * time.Second
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*client.Timeout)
	defer cancel()
	return api.Call[api.Health](ctx, client, http.MethodGet, "/health", nil)
}

// interpret turns the answer of /health into findings. It reports false if the relay seems to be
// starting or exiting, and must be asked again.
func (e *exam) interpret(relay daemon.Process, running bool, answer api.Health, err error) bool {
	_, refused := problem.AsRefusal(err)
	switch {
	case err == nil && answer.Namespace == proc.Namespace() && !disk.SameFile(string(e.folder), answer.Folder):
		e.Findings.Fault("socket-taken", e.socket, "The relay of another setup answers on this socket.", otherSocketHint)
	case err == nil && answer.Store != nil && answer.Store.Code == api.CodeStoreReplaced:
		return false
	case err == nil:
		e.checkNamespace(relay, answer.Namespace)
		e.reportStore(answer.Store)
		e.reportPager(answer.Pager)
	case refused && running:
		e.Findings.Fault("relay-refuses", e.socket, fmt.Sprintf("The relay refuses to say how it is: %v.", err), "See "+daemon.Log(e.folder)+".")
	case refused:
		e.Findings.Warn("socket-shared", e.socket, "A relay that setup did not start answers on this socket, and is used in place of the built-in one.", otherSocketHint)
	case errors.Is(err, os.ErrPermission):
		e.Findings.Fault("socket-blocked", e.socket, "This command may not connect to the relay's socket, as in a sandbox.", "Run it outside the sandbox.")
	case api.IsDown(err) && !running:
		return e.checkStoreOffline()
	default:
		return false
	}
	return true
}

// checkNamespace reports a relay in another pid namespace, such as a container's. The relay knows
// sessions by their pids, so it cannot see the sessions of this namespace.
func (e *exam) checkNamespace(relay daemon.Process, namespace string) {
	switch {
	case namespace == proc.Namespace():
	case relay.PID > 0:
		e.reportReplaceable("relay-elsewhere", "The relay was started in a container or sandbox that shares this home folder, so it cannot see the sessions here.")
	default:
		e.Findings.Fault("relay-elsewhere", e.socket, "The relay runs outside this container or sandbox, so sessions in here cannot be messaged.",
			"Run the sessions outside, or give the container a home folder of its own and run `relay init` in it.")
	}
}

// reportSilence explains why /health gave no usable answer within the timeout.
func (e *exam) reportSilence(relay daemon.Process, running bool, err error) {
	switch {
	case daemon.Upgrading(e.folder):
		e.Findings.Fault("relay-upgrading", e.folder.Messages(), "The relay is upgrading its message store, and answers once that is done.", "It does so only once. Try again in a minute.")
	case running && relay.PID > 0:
		e.reportFrozen(relay)
	case running:
		e.Findings.Fault("relay-frozen", e.socket, "The relay does not answer, and runs outside this container or on another machine.", "Run `relay init --yes` there.")
	case api.IsDown(err):
		e.Findings.Fault(api.CodeStoreBusy, e.folder.Messages(), "Another process has the message store open, so the relay cannot start.",
			"End the process that `lsof` names for this file. The store is fine, so leave it.")
	default:
		e.reportSocketTaken(err)
	}
}

func (e *exam) reportSocketTaken(err error) {
	hint := otherSocketHint
	if pid := listenerOf(e.socket); pid > 0 {
		hint = fmt.Sprintf("If process %d is a stuck relay, end it: `kill -9 %d`. %s", pid, pid, otherSocketHint)
	}
	e.Findings.Fault("socket-taken", e.socket, fmt.Sprintf("Something that is not a working relay listens on this socket: %v.", err), hint)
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

func (e *exam) reportFrozen(relay daemon.Process) {
	e.reportReplaceable("relay-frozen", fmt.Sprintf("The relay (pid %d) is frozen: it runs and does not answer.", relay.PID))
	e.checkLockedStore()
}

// reportReplaceable adds a finding that setup repairs by replacing the running relay.
func (e *exam) reportReplaceable(code, cause string) {
	found := problem.Drift(code, e.socket, cause)
	found.Hint = "Run `relay init --yes`, which replaces it and keeps its messages."
	e.Findings = append(e.Findings, found)
	e.ReplaceRelay = true
}
