// Package tui runs relay's flows: which screen follows which, in a full-screen wizard or line
// by line.
package tui

import (
	"context"
	"io"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/screens"
)

// Terminal is where a flow meets the person.
type Terminal struct {
	Host  host.Host
	In    io.Reader
	Out   io.Writer
	Plain bool // ask line by line
}

// asker puts a screen to the person. Flows are written once, against this.
type asker interface {
	// ask returns the answer to a screen. Its work, if any, runs for as long as the screen is up,
	// and has returned by the time ask does. A Wait screen is up until its work returns.
	ask(ctx context.Context, screen screens.Screen, work task) screens.Answer
}

// task does a screen's work, and redraws it through show.
type task func(ctx context.Context, show func(screens.Screen))

// run gives a flow the asker that suits the terminal.
func (t Terminal) run(flow func(asker) error) error {
	if t.Plain {
		return flow(newLineAsker(t))
	}
	return fullScreen(t, flow)
}
