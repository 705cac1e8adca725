// Package probe is the program that sessions and hooks run to talk to a relay.
package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
)

const requestTimeout = 30 * time.Second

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

const sandboxHint = "Run the command by itself, spelled and quoted exactly as it was handed to you: " +
	"a pipe, a redirection, a variable or another command can keep it from matching its rule. " +
	"If it was, tell the user to run `relay status` and then start a new session."

// Probe is one run of the program.
type Probe struct {
	Host           host.Host
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Serve          func(host.Host, host.Folder) error // runs the built-in relay
}

// Run carries out the arguments that follow the word "relay", and returns the exit status.
func (p Probe) Run(args []string) int {
	err := p.run(args)
	if err == nil {
		return 0
	}
	failure := problem.From(err)
	fmt.Fprintln(p.Stderr, strings.TrimSpace(printable.Line(failure.Error())+"\n"+printable.Text(failure.Hint)))
	if failure.Usage {
		return 2
	}
	return 1
}

func (p Probe) run(args []string) error {
	if len(args) == 0 {
		return problem.Usage("a command is required", usage)
	}
	if err := p.askVetoers(args); err != nil {
		return err
	}
	switch command, args := args[0], args[1:]; command {
	case grant.VerbRead:
		return p.exchange(args, plainCommands[command].parse, p.printMessage)
	case grant.VerbSend, grant.VerbConnectSend, grant.VerbFetch, grant.VerbAgents, grant.VerbWhoami:
		return p.exchange(args, plainCommands[command].parse, p.printAnswer)
	case grant.VerbRequest:
		return p.exchange(args, parseRequest, p.printAnswer)
	case grant.VerbJudge:
		speller, err := grant.ParseHookArguments(args)
		if err != nil {
			return problem.Usage(err.Error(), usage)
		}
		return grant.AnswerJudge(speller, p.Stdin, p.Stdout)
	case link.VerbStdio:
		if len(args) != 1 {
			return problem.Usage(link.VerbStdio+" takes a link's id", usage)
		}
		choices, err := daemon.Choices(p.folder())
		if err != nil {
			return err
		}
		return link.Bridge(p.client(choices.Socket), args[0], p.Stdin, p.Stdout)
	case "serve":
		if len(args) > 0 {
			return problem.Usage("serve takes no arguments", usage)
		}
		return p.Serve(p.Host, p.folder())
	default:
		return p.runHook(command, args)
	}
}

func (p Probe) exchange(args []string, parse func([]string) (request, error), show func(int, []byte) error) error {
	r, err := parse(args)
	if err != nil {
		return problem.Usage(err.Error(), usage)
	}
	if r.body == "-" {
		body, err := io.ReadAll(io.LimitReader(p.Stdin, api.MaxText+1))
		if err != nil {
			return fmt.Errorf("reading standard input: %w", err)
		}
		r.body = string(body)
	}
	if len(r.body) > api.MaxText {
		return problem.New("", errors.New("the body is over the limit of 1 MiB"), "Send something shorter.")
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	status, answer, err := p.client(r.socket).Do(ctx, r.method, r.path, strings.NewReader(r.body))
	if err != nil {
		return explain(r.socket, err)
	}
	return show(status, answer)
}

// explain tells a sandbox's refusal from the rest. A socket's own mode gives EACCES instead.
func explain(socket string, err error) error {
	if errors.Is(err, syscall.EPERM) {
		return problem.New(socket, errors.New("a sandbox kept this command from the relay's socket, so nothing was sent"), sandboxHint)
	}
	return api.Explain(socket, err)
}

func (p Probe) printAnswer(status int, answer []byte) error {
	// JSON leaves DEL as it is, and print would escape it in a way that JSON does not know.
	if err := p.print(strings.ReplaceAll(string(answer), "\x7f", `\u007f`)); err != nil {
		return err
	}
	_, err := api.Decode[any](status, answer)
	return err
}

func (p Probe) printMessage(status int, answer []byte) error {
	message, err := api.Decode[struct{ Text *string }](status, answer)
	switch _, refused := problem.AsRefusal(err); {
	case refused:
		return p.printAnswer(status, answer)
	case err != nil:
		return err
	case message.Text == nil:
		return errors.New("the answer holds no message")
	}
	return p.print(*message.Text)
}

// print trusts no server with the terminal.
func (p Probe) print(text string) error {
	printed, err := fmt.Fprintln(p.Stdout, printable.Text(strings.TrimRight(text, "\r\n")))
	if err != nil {
		return err
	}
	for _, t := range tools.All {
		if awaitRead := t.Info().AwaitRead; awaitRead != nil {
			awaitRead(p.Host, printed)
		}
	}
	return nil
}

// client brings our own relay back if need be, so that a pointer can be read after a crash.
func (p Probe) client(socket string) api.Endpoint {
	header := http.Header{}
	header[api.HeaderSession] = tools.SessionTokens(p.Host)
	return api.Endpoint{Socket: socket, Header: header, Start: func(ctx context.Context) error {
		folder := p.folder()
		if choices, err := daemon.Choices(folder); err != nil || choices.Socket != socket {
			return nil // not ours to start, so the failure to connect stands
		}
		return daemon.Start(ctx, p.Host, folder)
	}}
}

func (p Probe) folder() host.Folder {
	if filepath.Base(p.Host.Executable) == host.ProbeName {
		return host.FolderOfProbe(p.Host.Executable)
	}
	return host.FolderOf(p.Host)
}
