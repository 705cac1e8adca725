package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// hookTimeout is the most that a relay in trouble can delay a hook's report.
const hookTimeout = 1500 * time.Millisecond

// previewTimeout is shorter, since a preview is only for show and comes before each read.
const previewTimeout = 250 * time.Millisecond

// runHook runs the hook of whichever tool has one of that name.
func (p invocation) runHook(name string, args []string) error {
	starter := p
	p.mustNotStart = true
	for _, t := range tools.All {
		runner, hasHooks := t.(tool.HookRunner)
		if !hasHooks || runner.Hooks()[name] == nil {
			continue
		}
		routes := "/" + t.Info().ID
		runner.Hooks()[name](tool.HookRun{
			Host: p.host, Folder: p.folder(), Args: args, Stdin: p.stdin, Stdout: p.stdout,
			StartRelay:  p.startRelay,
			Introduce:   func() string { return starter.textForHook(routes+"/start", nil) },
			CollectFYIs: func() string { return p.textForHook(routes+"/fyis", nil) },
			Rerun:       p.rerun,
			Preview:     p.preview,
			Report: func(report api.HookReport) string {
				report.Pane = p.host.Getenv("TMUX_PANE")
				body, _ := json.Marshal(report) // strings and booleans always encode
				return p.textForHook(routes+"/hook", bytes.NewReader(body))
			},
		})
		return nil
	}
	return problem.Usage(fmt.Sprintf("unknown command %.40q", name), usage)
}

// startRelay implements tool.HookRun.StartRelay.
func (p invocation) startRelay() {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	_ = daemon.Start(ctx, p.host, p.folder()) // `relay status` finds the cause
}

// relayIsFrozen reports whether the relay's process is stopped. It would take a call and never answer.
func (p invocation) relayIsFrozen() bool {
	process, isRunning := daemon.Find(p.folder())
	return isRunning && process.Stopped()
}

// rerun runs a read or a fetch against the recorded socket, and returns what it prints, or "" if it fails.
func (p invocation) rerun(verb, operand string) string {
	choices, err := daemon.Choices(p.folder())
	if err != nil || p.relayIsFrozen() {
		return ""
	}
	var printed bytes.Buffer
	p.stdout = &printed
	if p.run([]string{verb, "--socket", choices.Socket, operand}) != nil {
		return ""
	}
	return printed.String()
}

// preview implements tool.HookRun.Preview. It escapes the answer again, as print does.
func (p invocation) preview(socket, ref string) string {
	if p.relayIsFrozen() {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), previewTimeout)
	defer cancel()
	answer, _ := api.CallBriefly[api.Text](ctx, p.client(socket), http.MethodGet, "/preview?ref="+url.QueryEscape(ref), nil) // the read reports any failure
	return printable.Text(answer.Text)
}

// textForHook posts to one of the relay's routes for hooks, and returns the text for the session's model.
// It drops any error, since a hook must not fail. `relay status` finds the cause.
func (p invocation) textForHook(path string, body io.Reader) string {
	socket := p.socketForHook()
	if socket == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	answer, _ := api.CallBriefly[api.Text](ctx, p.client(socket), http.MethodPost, path, body)
	return answer.Text
}

// socketForHook returns the built-in relay's socket, or "" if that relay is frozen or may not run.
// A running relay names its socket in the lock file, which is 0.3 ms quicker to read than the record.
func (p invocation) socketForHook() string {
	folder := p.folder()
	switch relay, isRunning := daemon.Find(folder); {
	case isRunning && relay.Stopped():
		return ""
	case relay.Socket != "":
		return relay.Socket
	}
	choices, err := daemon.Choices(folder)
	if err != nil {
		return ""
	}
	return choices.Socket
}
