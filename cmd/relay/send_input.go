package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/cmd/relay/internal/piped"
	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

// inputGrace is how long a pipe may stay silent before relay asks whether anything will write to it.
const inputGrace = time.Second

// composeText returns a message's text from its TEXT argument and standard input.
func (s *sending) composeText(ctx context.Context, text string) (string, error) {
	if text == "-" {
		return s.readInput(ctx)
	}
	if s.noStdin || !s.alwaysStdin && !s.hasPipedInput() {
		return text, nil
	}
	input, err := s.readInput(ctx)
	if text == "" || input == "" {
		return text + input, err
	}
	return strings.TrimSuffix(text, "\n") + "\n\n" + input, err
}

func (a *app) hasPipedInput() bool {
	found := piped.Look(a.stdin, inputGrace)
	if found == piped.Silent {
		fmt.Fprintln(a.stderr, "Standard input is open but silent, so the text goes alone. --stdin waits for it; --no-stdin skips this check.")
	}
	return found == piped.Input
}

// readInput gives way to Ctrl-C, and reads one byte too many so that the relay refuses a long text.
func (a *app) readInput(ctx context.Context) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(a.stdin, messaging.MaxText+1))
		done <- err
	}()
	slow := time.After(inputGrace)
	for {
		select {
		case err := <-done:
			return string(text), err
		case <-slow:
			fmt.Fprintln(a.stderr, "Waiting for standard input to end.")
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return "", ctx.Err()
			}
			cause := errors.New("standard input did not end in time, so nothing was sent")
			return "", &core.Error{Code: "timeout", Cause: cause, Hint: "Close it, or allow longer with --timeout."}
		}
	}
}

// moveDashedText puts a TEXT such as "- first point" behind a --, where it cannot be taken for
// a flag. No flag has white space in its name.
func moveDashedText(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil || !strings.Contains(cmd.Use, "TEXT") || slices.Contains(args, "--") {
		return args
	}
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		if strings.HasPrefix(name, "-") && strings.ContainsFunc(name, unicode.IsSpace) {
			return slices.Concat(args[:i], args[i+1:], []string{"--", args[i]})
		}
		name, isLong := strings.CutPrefix(name, "--")
		if flag := cmd.Flag(name); isLong && !hasValue && flag != nil && flag.NoOptDefVal == "" {
			i++ // the flag's value
		}
	}
	return args
}
