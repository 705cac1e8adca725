package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
)

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show or change the relay's settings",
		Long: `Show or change the relay's settings.

  keep         how long to keep messages: forever, or days such as 30d. One that is unread,
               unsent, held or unanswered is always kept.
  loop-limit   how many messages sessions may send each other in a row
  notify       a shell command to run when a message comes for you, a session waits at a prompt
               or a loop is stopped. It gets one JSON event on standard input.
  notify-finished
               on or off: whether that command also runs when a session finishes its turn
  rights-check on or off: whether a message to a session with more rights than its sender waits
               for your approval`,
		Example: "  relay config set loop-limit 20\n  relay config set notify 'notify-send relay \"$(jq -r .title)\"'\n  relay config list",
		Args:    cobra.NoArgs,
		RunE:    a.withClient(a.listSettings),
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "Show every setting", Example: "  relay config list", Args: cobra.NoArgs, RunE: a.withClient(a.listSettings)},
		&cobra.Command{Use: "get KEY", Short: "Print one value", Example: "  relay config get loop-limit", Args: cobra.ExactArgs(1), RunE: a.withClient(a.getSetting)},
		&cobra.Command{Use: "set KEY VALUE", Short: "Change a setting", Example: "  relay config set loop-limit 20", Args: cobra.ExactArgs(2), RunE: a.withClient(a.setSetting)},
		&cobra.Command{Use: "unset KEY", Short: "Go back to the default", Example: "  relay config unset loop-limit", Args: cobra.ExactArgs(1), RunE: a.withClient(a.setSetting)},
	)
	for _, sub := range cmd.Commands() {
		if strings.Contains(sub.Use, "KEY") {
			sub.ValidArgsFunction = firstOnly(a.completeSettings)
		}
	}
	return a.withJSON(cmd)
}

func (a *app) listSettings(ctx context.Context, _ []string) error {
	settings, err := a.client.Settings(ctx)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, setting := range settings {
		text.WriteString(settingLine(setting))
	}
	return a.printJSONOrText(map[string]any{"settings": settings}, text.String())
}

func (a *app) getSetting(ctx context.Context, args []string) error {
	setting, err := a.client.Setting(ctx, args[0])
	if err != nil {
		return err
	}
	return a.printJSONOrText(setting, printable.Line(setting.Value)+"\n")
}

// setSetting unsets the key if no value follows it.
func (a *app) setSetting(ctx context.Context, args []string) error {
	var value *string
	if len(args) > 1 {
		value = &args[1]
	}
	setting, err := a.client.Set(ctx, args[0], value)
	if err != nil {
		return err
	}
	text := settingLine(setting)
	if len(setting.Keeps) > 0 {
		text += "It runs in your home folder, with these from this shell: " + strings.Join(setting.Keeps, ", ") + ".\nSet it again if they change.\n"
	}
	return a.printJSONOrText(setting, text)
}

func settingLine(setting api.Setting) string {
	line := setting.Key + " = " + setting.Value
	if setting.Default {
		line = strings.TrimSpace(line) + " (default)"
	}
	return printable.Line(line) + "\n"
}
