// Package probe is the program that sessions and hooks run to talk to a relay. Setup installs a copy of
// this binary as agent-relay-probe, and [Main] is all that the copy does with "relay VERB …".
//
// A tool runs some of these commands with no prompt (see package grant), so their arguments may have been
// dictated by a hostile message. No argument names a file to read or write.
package probe

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
)

const usage = `Usage:
  agent-relay-probe relay read --socket SOCKET REF
  agent-relay-probe relay send --socket SOCKET --to NAME[,NAME] [--reply-to ID] [--ask|--progress] --body TEXT|-
  agent-relay-probe relay send --socket SOCKET --channel NAME [--thread ID] --body TEXT|-
  agent-relay-probe relay connect-send --socket SOCKET --to NAME --body TEXT|-
  agent-relay-probe relay fetch-attachment --socket SOCKET FILE_ID
  agent-relay-probe relay agents --socket SOCKET
  agent-relay-probe relay whoami --socket SOCKET
  agent-relay-probe relay socket-request --socket SOCKET --method METHOD --path PATH [--body TEXT|-]
  agent-relay-probe relay judge PROBE SOCKET [--plain] <COMMAND
  agent-relay-probe relay link-stdio LINK_ID
  agent-relay-probe relay serve`

// invocation is one run of the probe.
type invocation struct {
	host   host.Host
	stdin  io.Reader
	stdout io.Writer

	mustNotStart bool // the relay, if it is down
}

// Main runs `agent-relay-probe relay ARGS…` and returns its exit status.
func Main(h host.Host, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := invocation{host: h, stdin: stdin, stdout: stdout}.run(args)
	if err == nil {
		return 0
	}
	failure := problem.From(err)
	fmt.Fprintln(stderr, strings.TrimSpace(printable.Line(failure.Error())+"\n"+printable.Text(failure.Hint)))
	if failure.Usage {
		return 2
	}
	return 1
}

func (p invocation) run(args []string) error {
	if len(args) == 0 {
		return problem.Usage("a command is required", usage)
	}
	if err := p.checkVetoes(args); err != nil {
		return err
	}
	switch command, args := args[0], args[1:]; command {
	case grant.VerbRead:
		return p.sendRequest(args, plainCommands[command].parse, p.printMessage)
	case grant.VerbSend, grant.VerbConnectSend, grant.VerbFetch, grant.VerbAgents, grant.VerbWhoami:
		return p.sendRequest(args, plainCommands[command].parse, p.printAnswer)
	case grant.VerbRequest:
		return p.sendRequest(args, parseRequest, p.printAnswer)
	case grant.VerbJudge:
		speller, err := grant.ParseHookArguments(args)
		if err != nil {
			return problem.Usage(err.Error(), usage)
		}
		return grant.AnswerJudge(speller, p.stdin, p.stdout)
	case link.VerbStdio:
		if len(args) != 1 {
			return problem.Usage(link.VerbStdio+" takes a link's id", usage)
		}
		choices, err := daemon.Choices(p.folder())
		if err != nil {
			return err
		}
		return link.Bridge(p.client(choices.Socket), args[0], p.stdin, p.stdout)
	case "serve":
		if len(args) > 0 {
			return problem.Usage("serve takes no arguments", usage)
		}
		return serve(p.host, p.folder())
	default:
		return p.runHook(command, args)
	}
}

// client returns the endpoint for a socket. If that is the built-in relay's socket and the relay is down,
// the endpoint starts the relay, so that a session can still read its message after a crash.
func (p invocation) client(socket string) api.Endpoint {
	header := http.Header{}
	header[api.HeaderSession] = tools.SessionTokens(p.host)
	if p.mustNotStart {
		return api.Endpoint{Socket: socket, Header: header}
	}
	return api.Endpoint{Socket: socket, Header: header, Start: func(ctx context.Context) error {
		folder := p.folder()
		if choices, err := daemon.Choices(folder); err != nil || choices.Socket != socket {
			return nil // another relay is not ours to start, so the caller gets the failure to connect
		}
		return daemon.Start(ctx, p.host, folder)
	}}
}

// folder returns relay's folder. The installed probe finds it from its own path, whatever the environment
// of the session says.
func (p invocation) folder() host.Folder {
	if filepath.Base(p.host.Executable) == host.ProbeName {
		return host.FolderOfProbe(p.host.Executable)
	}
	return host.FolderOf(p.host)
}
