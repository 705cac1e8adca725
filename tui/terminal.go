// Package tui runs relay's interactive commands on a terminal. A flow, such as setup or a link,
// decides which screen follows which, and runs either full screen or line by line. The package
// also starts the console. What each screen looks like is up to the screens package.
package tui

import (
	"context"
	"io"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/screens"
)

// Terminal is the input and output on which a flow runs.
type Terminal struct {
	Host  host.Host
	In    io.Reader
	Out   io.Writer
	Plain bool // ask line by line
}

// asker shows a screen and returns the person's answer. There are two, fullScreenAsker and lineAsker,
// so that each flow is written only once.
type asker interface {
	// ask returns the answer to a screen. Its work, if any, runs for as long as the screen is up,
	// and has returned by the time ask does. A Wait screen is up until its work returns.
	ask(ctx context.Context, screen screens.Screen, work task) screens.Answer
}

// task is background work that runs while a screen is up. It calls show to replace the screen's
// content.
type task func(ctx context.Context, show func(screens.Screen))

// run gives a flow the asker that suits the terminal.
func (t Terminal) run(flow func(asker) error) error {
	if t.Plain {
		return flow(newLineAsker(t))
	}
	return fullScreen(t, flow)
}
