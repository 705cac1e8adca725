package probe

import (
	"context"
	"fmt"
	"net/http"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// runHook runs the hook of whichever tool has one of that name.
func (p Probe) runHook(name string, args []string) error {
	for _, t := range tools.All {
		runner, hasHooks := t.(tool.HookRunner)
		if !hasHooks {
			continue
		}
		if hook := runner.Hooks()[name]; hook != nil {
			introduce := func(ctx context.Context) (string, error) { return p.introduction(ctx, t.Info().ID) }
			hook(tool.HookRun{Host: p.Host, Folder: p.folder(), Args: args, Stdin: p.Stdin, Stdout: p.Stdout, Introduce: introduce})
			return nil
		}
	}
	return problem.Usage(fmt.Sprintf("unknown command %.40q", name), usage)
}

func (p Probe) introduction(ctx context.Context, toolID string) (string, error) {
	choices, err := daemon.Choices(p.folder())
	if err != nil {
		return "", err
	}
	answer, err := wire.Call[wire.Text](ctx, p.client(choices.Socket), http.MethodPost, "/"+toolID+"/start", nil)
	return answer.Text, err
}
