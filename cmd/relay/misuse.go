package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentrelay.invalid/relay/core/sys/lazy"
)

// conflictingFlags matches the end of cobra's error for flags that exclude each other, which has no type.
var conflictingFlags = lazy.Regexp(`\[([^]]+)\] were all set$`)

// explainMisuse rewrites cobra's error about a command line in plain words, with a suggestion or an
// example.
func explainMisuse(cmd *cobra.Command, args []string, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return unknownFlag(cmd, unknown)
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return usageError("--"+missing.GetFlag().Name+" needs a value", flagHint(cmd, missing.GetFlag()))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usageError(fmt.Sprintf("--%s cannot be %q", invalid.GetFlag().Name, invalid.GetValue()), flagHint(cmd, invalid.GetFlag()))
	}
	if malformed, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return usageError(fmt.Sprintf("%q is neither a flag nor an argument", malformed.GetSpecifiedFlag()), helpHint(cmd))
	}
	if names := conflictingFlags().FindStringSubmatch(err.Error()); names != nil {
		return usageError("--"+strings.ReplaceAll(names[1], " ", " and --")+" cannot be given together", helpHint(cmd))
	}
	words := cmd.Flags().Args()
	if !cmd.Flags().Parsed() { // cobra stops before that at a word that is no command of the root
		words = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	switch {
	case cmd.Name() == "help" && len(words) > 0:
		return unknownCommand(cmd.Root(), words[0])
	case cmd.HasSubCommands() && len(words) > 0:
		return unknownCommand(cmd, words[0])
	case cmd.ValidateArgs(words) != nil:
		return wrongArgumentCount(cmd, words)
	}
	return usageError(err.Error(), helpHint(cmd))
}

// makeBuiltInsStrict makes help and completion refuse an unknown word, where cobra would succeed.
func makeBuiltInsStrict(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion": // cobra checks the arguments only of a command that runs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func unknownCommand(parent *cobra.Command, typed string) error {
	var names []string
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	path := parent.CommandPath()
	return usageError(fmt.Sprintf("`%s` has no command %q", path, typed), suggestion(path+" ", typed, names)+helpHint(parent))
}

func unknownFlag(cmd *cobra.Command, unknown *pflag.NotExistError) error {
	typed, dashes := unknown.GetSpecifiedName(), "--"
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed, dashes = letters, "-"
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return usageError(fmt.Sprintf("`%s` has no flag %s%s", cmd.CommandPath(), dashes, typed), suggestion("--", typed, names)+helpHint(cmd))
}

// suggestion returns "Did you mean …? " for the names that are close to a typed word, or "". Cobra
// measures closeness only among commands, so each name is wrapped in a dummy command.
func suggestion(prefix, typed string, names []string) string {
	candidates := &cobra.Command{SuggestionsMinimumDistance: min(2, (len(typed)+1)/2)}
	for _, name := range names {
		candidates.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
	}
	near := candidates.SuggestionsFor(typed)
	if len(near) == 0 || typed == "" {
		return ""
	}
	return "Did you mean `" + prefix + strings.Join(near, "` or `"+prefix) + "`? "
}

// wrongArgumentCount reads what a command takes from its Use, such as "send NAME [TEXT]".
func wrongArgumentCount(cmd *cobra.Command, words []string) error {
	path := "`" + cmd.CommandPath() + "`"
	_, takes, _ := strings.Cut(cmd.Use, " ")
	required, _, _ := strings.Cut(takes, "[")
	if names := strings.Fields(required); len(words) < len(names) {
		return usageError(path+" needs "+strings.Join(names[len(words):], " and "), exampleHint(cmd))
	}
	if takes == "" {
		return usageError(fmt.Sprintf("%s takes no argument, and was given %q", path, words[0]), exampleHint(cmd))
	}
	cause := fmt.Sprintf("%s takes %s, and was given %d arguments", path, takes, len(words))
	return usageError(cause, "Put quotes around an argument that has spaces. "+exampleHint(cmd))
}

func flagHint(cmd *cobra.Command, flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "duration":
		return "It takes a length of time, such as 30s or 5m. " + helpHint(cmd)
	case "int", "uint", "uint64":
		return "It takes a whole number. " + helpHint(cmd)
	}
	return helpHint(cmd)
}

// exampleHint gives the first example in a command's help that runs it.
func exampleHint(cmd *cobra.Command) string {
	for line := range strings.Lines(cmd.Example) {
		example, _, _ := strings.Cut(strings.TrimSpace(line), "  #")
		if strings.HasPrefix(example, cmd.CommandPath()) {
			return "For example: `" + strings.TrimSpace(example) + "`\n" + helpHint(cmd)
		}
	}
	return helpHint(cmd)
}

func helpHint(cmd *cobra.Command) string { return "See `" + cmd.CommandPath() + " --help`." }
