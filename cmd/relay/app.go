package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
	"agentrelay.invalid/relay/tui"
)

const (
	exitFailed    = 1
	exitUsage     = 2
	exitCancelled = 130
)

// errReported fails a command whose output has already said why.
var errReported = errors.New("reported")

// afterJSONError wraps a failure that came after the command printed its JSON document, so that
// execute does not print a second document.
type afterJSONError struct{ error }

func (e afterJSONError) Unwrap() error { return e.error }

// app holds what every command needs: the host, the standard streams, the shared flags and the relay's
// client.
type app struct {
	host                  host.Host
	stdin, stdout, stderr *os.File
	sharedFlags
	client *client.Client // set by the commands that talk to the relay
}

// execute runs a command line. It is the one place where errors become exit codes.
func (a *app) execute(ctx context.Context, args []string) int {
	root := a.rootCommand()
	makeBuiltInsStrict(root)
	root.SetArgs(moveDashedText(root, args))
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups() // cobra checks these only after this hook
		if parsed = err == nil; parsed {
			a.noteUnfinishedUpgrade(cmd)
		}
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, errReported) {
		return exitFailed
	}

	status := exitFailed
	failure := a.asProblem(err)
	switch {
	case errors.Is(err, context.Canceled):
		status = exitCancelled
	case !parsed:
		status = exitUsage
		failure = a.asProblem(explainMisuse(cmd, args, err))
	case failure.Usage:
		status = exitUsage
	}
	_, hasDocument := errors.AsType[afterJSONError](err)
	if !hasDocument && (a.asJSON || !parsed && slices.Contains(args, "--json")) {
		_ = a.printJSON(map[string]any{"ok": false, "error": failure}) // the exit status still tells
	}
	a.printError(failure)
	return status
}

// asProblem returns an error as it is printed: with a code, and a hint that works as typed.
func (a *app) asProblem(err error) *problem.Error {
	if errors.Is(err, context.Canceled) {
		return &problem.Error{Code: "cancelled", Cause: errors.New("cancelled"), Hint: core.AsTyped(a.host, problem.From(err).Hint)}
	}
	failure := *problem.From(err)
	failure.Hint = core.AsTyped(a.host, failure.Hint)
	if failure.Usage {
		failure.Code = cmp.Or(failure.Code, "usage")
	}
	failure.Code = cmp.Or(failure.Code, "failed")
	return &failure
}

func (a *app) printError(failure *problem.Error) {
	screens.NewTheme(a.stderr).Print(a.author().Error(failure))
}

func (a *app) author() screens.Author { return screens.Author{Host: a.host} }

func (a *app) print(screen screens.Screen) { screens.NewTheme(a.stdout).Print(screen) }

// printResult prints value with --json, and otherwise calls show. It fails the command unless ok.
func (a *app) printResult(value any, ok bool, show func()) error {
	if !a.asJSON {
		show()
	} else if err := a.printJSON(value); err != nil {
		return err
	}
	if !ok {
		return errReported
	}
	return nil
}

// printJSONOrText prints value with --json, and otherwise text.
func (a *app) printJSONOrText(value any, text string) error {
	if a.asJSON {
		return a.printJSON(value)
	}
	_, err := a.stdout.WriteString(text)
	return err
}

// withClient returns a cobra RunE that connects a.client to the relay, and then calls run.
func (a *app) withClient(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if a.client, err = client.Connect(a.host, a.as); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

func (a *app) onTerminal() bool { return isTerminal(a.stdin) && isTerminal(a.stdout) }

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

func (a *app) terminal(plain bool) tui.Terminal {
	plain = plain || a.host.Getenv("TERM") == "dumb" || a.host.Getenv("ACCESSIBLE") == "1"
	return tui.Terminal{Host: a.host, In: a.stdin, Out: a.stdout, Plain: plain}
}

func usageError(cause, hint string) error {
	return &problem.Error{Cause: errors.New(cause), Hint: hint, Usage: true}
}
