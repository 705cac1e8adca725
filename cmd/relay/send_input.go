package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

// inputWarningDelay is how long standard input may take before relay says that it is waiting.
const inputWarningDelay = time.Second

const noStdinHint = "`relay send -n NAME TEXT` sends a text without it."

// composeText returns a message's text from its TEXT argument and standard input.
func (s *sendRun) composeText(ctx context.Context, text string) (string, error) {
	if text == "-" {
		return s.readInput(ctx)
	}
	if s.noStdin || !s.alwaysStdin && !hasPipedInput(s.stdin) {
		return text, nil
	}
	input, err := s.readInput(ctx)
	if text == "" || input == "" {
		return text + input, err
	}
	return strings.TrimSuffix(text, "\n") + "\n\n" + input, err
}

// hasPipedInput reports whether standard input is a pipe, or a file that nobody has begun to read. A
// slow writer cannot be told from one that will never write, so every pipe counts.
func hasPipedInput(stdin *os.File) bool {
	info, err := stdin.Stat()
	if err != nil {
		return false
	}
	if info.Mode().IsRegular() {
		// A file that is partly read is the list of a `while read` loop.
		offset, err := stdin.Seek(0, io.SeekCurrent)
		return err == nil && offset == 0
	}
	return info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 // ksh and Node make their pipes of sockets
}

// readInput reads standard input to its end, unless Ctrl-C or --timeout comes first. It stops one byte
// past the size limit, so that the relay refuses a long text and none is silently cut.
func (s *sendRun) readInput(ctx context.Context) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(s.stdin, api.MaxText+1))
		done <- err
	}()
	slow := time.After(inputWarningDelay)
	tooSlow := time.After(max(s.timeout, inputWarningDelay))
	for {
		select {
		case err := <-done:
			return string(text), err
		case <-slow:
			fmt.Fprintln(s.stderr, "Waiting for standard input to end, as it goes into the message.", core.AsTyped(s.host, noStdinHint))
		case <-tooSlow:
			cause := errors.New("standard input did not end in time, so nothing was sent")
			return "", &problem.Error{Code: "timeout", Cause: cause, Hint: "Allow longer with --timeout. " + noStdinHint}
		case <-ctx.Done():
			return "", ctx.Err()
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
