package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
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

// app is the process's surroundings.
type app struct {
	host           core.Host
	stdin          io.Reader
	stdout, stderr io.Writer
}

// execute runs a command line. It is the one place where errors become exit codes.
func (a *app) execute(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups() // cobra checks these only after this hook
		parsed = err == nil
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
	failure := core.AsError(err)
	switch {
	case errors.Is(err, context.Canceled):
		status, failure = exitCancelled, &core.Error{Cause: errors.New("cancelled")}
	case !parsed:
		status, failure.Hint = exitUsage, "See `"+cmd.CommandPath()+" --help`."
	case failure.Usage:
		status = exitUsage
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON || !parsed && slices.Contains(args, "--json") {
		_ = a.printJSON(map[string]any{"ok": false, "error": failure}) // the exit status still tells
	}
	screens.NewTheme(a.stderr).Print(a.author().Error(failure))
	return status
}

func (a *app) author() screens.Author { return screens.Author{Host: a.host} }

func (a *app) print(screen screens.Screen) { screens.NewTheme(a.stdout).Print(screen) }

func (a *app) printJSON(value any) error {
	var document, safe strings.Builder
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder escapes only the lowest control characters, and terminals obey others too.
	for _, r := range document.String() {
		if r > '~' && core.Printable(string(r)) != string(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(a.stdout, safe.String())
	return err
}

// report prints a command's result for people or for scripts, and fails the command unless ok.
func (a *app) report(asJSON bool, value any, ok bool, show func()) error {
	if !asJSON {
		show()
	} else if err := a.printJSON(value); err != nil {
		return err
	}
	if !ok {
		return errReported
	}
	return nil
}

func (a *app) onTerminal() bool {
	isTerminal := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(file.Fd())
	}
	return isTerminal(a.stdin) && isTerminal(a.stdout)
}

func (a *app) terminal(plain bool) tui.Terminal {
	plain = plain || a.host.Getenv("TERM") == "dumb" || a.host.Getenv("ACCESSIBLE") == "1"
	return tui.Terminal{Host: a.host, In: a.stdin, Out: a.stdout, Plain: plain}
}

func usageError(cause, hint string) error {
	return &core.Error{Cause: errors.New(cause), Hint: hint, Usage: true}
}
