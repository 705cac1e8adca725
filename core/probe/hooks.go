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
	for _, t := range tools.All {
		runner, hasHooks := t.(tool.HookRunner)
		if !hasHooks || runner.Hooks()[name] == nil {
			continue
		}
		routes := "/" + t.Info().ID
		runner.Hooks()[name](tool.HookRun{
			Host: p.host, Folder: p.folder(), Args: args, Stdin: p.stdin, Stdout: p.stdout,
			Introduce: func() string { return p.textForHook(routes+"/start", nil) },
			Rerun:     p.rerun,
			Preview:   p.preview,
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

// rerun runs a read or a fetch against the recorded socket, and returns what it prints, or "" if it fails.
func (p invocation) rerun(verb, operand string) string {
	choices, err := daemon.Choices(p.folder())
	if err != nil {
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
	if process, isRunning := daemon.Find(p.folder()); isRunning && process.Stopped() {
		return ""
	}
	relay := p.client(socket)
	relay.Start = nil
	ctx, cancel := context.WithTimeout(context.Background(), previewTimeout)
	defer cancel()
	answer, _ := api.Call[api.Text](ctx, relay, http.MethodGet, "/preview?ref="+url.QueryEscape(ref), nil) // the read reports any failure
	return printable.Text(answer.Text)
}

// textForHook posts to one of the relay's routes for hooks, and returns the text for the session's model.
// It drops any error, since a hook must not fail. `relay status` finds the cause.
func (p invocation) textForHook(path string, body io.Reader) string {
	choices, err := daemon.Choices(p.folder())
	if err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	answer, _ := api.Call[api.Text](ctx, p.client(choices.Socket), http.MethodPost, path, body)
	return answer.Text
}
