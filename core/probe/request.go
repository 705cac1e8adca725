package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
)

const requestTimeout = 30 * time.Second

const sandboxHint = "Run the command by itself, spelled and quoted exactly as it was handed to you: " +
	"a pipe, a redirection, a variable or another command can keep it from matching its rule. " +
	"If it was, tell the user to run `relay status` and then start a new session."

// sendRequest makes the one request that a command line describes, and shows the relay's answer.
func (p invocation) sendRequest(args []string, parse func([]string) (request, error), show func(int, []byte) error) error {
	r, err := parse(args)
	if err != nil {
		return problem.Usage(err.Error(), usage)
	}
	if r.body == "-" {
		body, err := io.ReadAll(io.LimitReader(p.stdin, api.MaxText+1))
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
		return p.explainFailure(r, err)
	}
	return show(status, answer)
}

// explainFailure says why the socket could not be reached. EPERM means that a sandbox refused the
// connection, since a socket's own file mode gives EACCES.
func (p invocation) explainFailure(r request, err error) error {
	if !errors.Is(err, syscall.EPERM) {
		return api.Explain(r.socket, err)
	}
	hint := sandboxHint
	for _, t := range tools.All {
		if hintFor := t.Info().SandboxHint; hintFor != nil && r.body != "" {
			hint = strings.TrimSpace(hint + "\n" + hintFor(p.host, r.body))
		}
	}
	return problem.New(r.socket, errors.New("a sandbox kept this command from the relay's socket, so nothing was sent"), hint)
}

// printAnswer prints the relay's JSON, and returns an error if that JSON is a refusal.
func (p invocation) printAnswer(status int, answer []byte) error {
	// JSON leaves DEL as it is, and print would escape it in a way that JSON does not know.
	if err := p.print(strings.ReplaceAll(string(answer), "\x7f", `\u007f`)); err != nil {
		return err
	}
	_, err := api.Decode[any](status, answer)
	return err
}

// printMessage prints only the text of a message. A refusal is printed as JSON.
func (p invocation) printMessage(status int, answer []byte) error {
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

// print escapes control characters, so that no server can send escape sequences to the terminal. It then
// waits for any tool that would lose output which it has not read by the time the command ends.
func (p invocation) print(text string) error {
	printed, err := fmt.Fprintln(p.stdout, printable.Text(strings.TrimRight(text, "\r\n")))
	if err != nil {
		return err
	}
	for _, t := range tools.All {
		if awaitRead := t.Info().AwaitRead; awaitRead != nil {
			awaitRead(p.host, printed)
		}
	}
	return nil
}
