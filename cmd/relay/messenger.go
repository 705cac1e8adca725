package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/messaging"
)

// messenger holds the flags and the client of a command about messages.
type messenger struct {
	*app
	as     string
	asJSON bool
	client *messaging.Client
}

func (m *messenger) addIdentityFlags(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&m.as, "as", "", "go by this `NAME` (default: your user name)")
	m.addJSONFlag(cmd)
}

func (m *messenger) addJSONFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&m.asJSON, "json", false, "print one JSON document")
}

// connected makes a command's RunE of a function that needs m.client.
func (m *messenger) connected(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if m.client, err = messaging.Connect(m.host, m.as); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

// printEither prints a value for scripts or a text for people.
func (m *messenger) printEither(value any, text string) error {
	if m.asJSON {
		return m.printJSON(value)
	}
	_, err := io.WriteString(m.stdout, text)
	return err
}
