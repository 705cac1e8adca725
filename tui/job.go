package tui

import (
	"context"

	"agentrelay.invalid/relay/core"
)

// Job is what a command asks for.
type Job core.Job

// Plan plans the job with the answers that need no asking.
func (j Job) Plan(h core.Host) (*core.Plan, error) { return core.Job(j).Plan(h) }

// Apply does the job with no questions.
func (j Job) Apply(ctx context.Context, h core.Host) (*core.Plan, error) {
	return core.Job(j).Apply(ctx, h)
}
