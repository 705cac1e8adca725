package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

func (a *app) configCommand() *cobra.Command {
	m := &messenger{app: a}
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show or change the relay's settings",
		Long: `Show or change the relay's settings.

  loop-limit   how many messages sessions may send each other in a row
  notify       a shell command to run when a message comes for you, a session waits at a prompt
               or a loop is stopped. It gets one JSON event on standard input.`,
		Example: "  relay config set loop-limit 20\n  relay config set notify 'notify-send relay \"$(jq -r .title)\"'\n  relay config list",
		Args:    cobra.NoArgs,
		RunE:    m.connected(m.listSettings),
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "Show every setting", Example: "  relay config list", Args: cobra.NoArgs, RunE: m.connected(m.listSettings)},
		&cobra.Command{Use: "get KEY", Short: "Print one value", Example: "  relay config get loop-limit", Args: cobra.ExactArgs(1), RunE: m.connected(m.getSetting)},
		&cobra.Command{Use: "set KEY VALUE", Short: "Change a setting", Example: "  relay config set loop-limit 20", Args: cobra.ExactArgs(2), RunE: m.connected(m.setSetting)},
		&cobra.Command{Use: "unset KEY", Short: "Go back to the default", Example: "  relay config unset loop-limit", Args: cobra.ExactArgs(1), RunE: m.connected(m.setSetting)},
	)
	m.addJSONFlag(cmd)
	return cmd
}

func (m *messenger) listSettings(ctx context.Context, _ []string) error {
	settings, err := m.client.Settings(ctx)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, setting := range settings {
		text.WriteString(settingLine(setting))
	}
	return m.printEither(map[string]any{"settings": settings}, text.String())
}

func (m *messenger) getSetting(ctx context.Context, args []string) error {
	setting, err := m.client.Setting(ctx, args[0])
	if err != nil {
		return err
	}
	return m.printEither(setting, core.Printable(setting.Value)+"\n")
}

// setSetting unsets the key if no value follows it.
func (m *messenger) setSetting(ctx context.Context, args []string) error {
	var value *string
	if len(args) > 1 {
		value = &args[1]
	}
	setting, err := m.client.Set(ctx, args[0], value)
	if err != nil {
		return err
	}
	text := settingLine(setting)
	if setting.Keeps != "" {
		text += "It runs in your home folder, with these from this shell: " + strings.Join(setting.Keeps.List(), ", ") + ".\nSet it again if they change.\n"
	}
	return m.printEither(setting, text)
}

func settingLine(setting messaging.Setting) string {
	words := []string{setting.Key, "=", setting.Value}
	if setting.Default {
		words = append(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "(default)")
	}
	return core.Printable(strings.Join(words, " ")) + "\n"
}
