package main

import (
	"context"
	"fmt"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/linker"
	"agentrelay.invalid/relay/core/sys/printable"
)

func (a *app) linkCommand() *cobra.Command {
	var job linker.Job
	cmd := a.withJobFlags(&cobra.Command{
		Use:   "link HOST",
		Short: "Reach the sessions on another machine",
		Long: `Sets relay up on another machine and joins the two, so that a session there is NAME@HOST here.
It shows every rule and file on both machines, and asks once. Run it again to repair a link or change its terms.

A message is a prompt, so each machine decides what its own sessions are handed:
  hold     only what a person approves
  replies  also the replies to what a session sent
  all      everything`,
		Example: `  relay link box                              # over your own ssh
  relay link web --via 'docker exec -i web'   # any command that carries stdio
  relay link bob --nats tls://nats.example.com --creds me.creds
  relay link alice --join INVITATION
  relay link box --accept hold --share ~/work`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseEmptyValues(cmd.Flags()); err != nil {
				return err
			}
			job.Machine = args[0]
			return a.runLink(cmd.Context(), job)
		},
	})
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&job.Accept, "accept", "", "what sessions here are handed: `LEVEL` hold, replies or all (default: replies; hold with a server)")
	flags.StringVar(&job.AcceptThere, "accept-there", "", "the same `LEVEL` for the other machine (default: all)")
	flags.StringArrayVar(&job.Share, "share", nil, "let the link see only the sessions in `FOLDER`; repeatable")
	flags.StringVar(&job.Name, "name", "", "call the link `NAME` (default: the host)")
	flags.StringVar(&job.Via, "via", "", "use `COMMAND` in place of ssh; relay appends sh -c SCRIPT")
	flags.StringVar(&job.Program, "program", "", "copy the build of relay at `PATH`, for a machine of another platform")
	flags.StringSliceVar(&job.ToolsThere, "tools-there", nil, "connect these `TOOLS` there (default: those detected)")
	flags.StringVar(&job.NATS, "nats", "", "meet at your own NATS server's `URL`, and print an invitation")
	flags.StringVar(&job.Join, "join", "", "take up an `INVITATION`")
	flags.StringVar(&job.Creds, "creds", "", "log in to that server with `FILE`: NATS credentials, a client certificate and its key, or both")
	flags.StringVar(&job.CA, "ca", "", "trust the certificates in `FILE` for that server")
	for _, needsShell := range []string{"via", "accept-there", "program", "tools-there"} {
		cmd.MarkFlagsMutuallyExclusive("nats", needsShell)
		cmd.MarkFlagsMutuallyExclusive("join", needsShell)
	}
	var accepts []string
	for _, level := range api.Accepts {
		accepts = append(accepts, string(level))
	}
	levels := cobra.FixedCompletions(accepts, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("accept", levels)
	_ = cmd.RegisterFlagCompletionFunc("accept-there", levels)
	_ = cmd.MarkFlagDirname("share")
	return cmd
}

// refuseEmptyValues returns a usage error if any flag was given an empty value. Otherwise --flag
// "$UNSET" would silently mean the flag's default.
func refuseEmptyValues(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if value := strings.TrimSpace(flag.Value.String()); value == "" || value == "[]" {
			err = usageError("--"+flag.Name+" was given an empty value", "Give it a value, or leave it out.")
		}
	})
	return err
}

func (a *app) unlinkCommand() *cobra.Command {
	job := linker.Job{Unlink: true}
	cmd := a.withJobFlags(&cobra.Command{
		Use:     "unlink NAME",
		Short:   "Remove a link, and its keys on both machines",
		Long:    "Removes a link, and its keys on both machines. It works when the other machine is gone, too.",
		Example: "  relay unlink box\n  relay unlink box --uninstall-there --keep-messages",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if job.KeepMessages && !job.UninstallThere {
				return usageError("--keep-messages goes with --uninstall-there", "Without that, `relay unlink` deletes no message.")
			}
			job.Machine = args[0]
			return a.runLink(cmd.Context(), job)
		},
	})
	cmd.Flags().BoolVar(&job.UninstallThere, "uninstall-there", false, "also uninstall relay on the other machine")
	cmd.Flags().BoolVar(&job.KeepMessages, "keep-messages", false, "uninstall there, but leave the messages stored there")
	return cmd
}

// farEndCommand is what `relay link` runs on the other machine.
func (a *app) farEndCommand() *cobra.Command {
	return &cobra.Command{
		Use: linker.FarCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			signal.Reset(syscall.SIGTERM, syscall.SIGHUP) // let these kill it while it blocks on input; its writes are atomic
			return linker.ServeFarEnd(cmd.Context(), a.host, a.stdin, a.stdout)
		},
	}
}

func (a *app) runLink(ctx context.Context, job linker.Job) error {
	if err := a.checkCanAsk(); err != nil {
		return err
	}
	if isTerminal(a.stderr) {
		fmt.Fprintln(a.stderr, "Reaching "+printable.Line(job.Machine)+"…")
	}
	linking, err := job.Open(ctx, a.host)
	if err != nil {
		return err
	}
	defer linking.Close()

	var plan *linker.Plan
	show := func() {}
	switch {
	case a.dryRun:
		plan, err = linking.Plan(ctx)
		show = func() { a.printLinkPreview(plan) }
	case a.yes:
		plan, err = linking.Run(ctx)
		show = func() { a.print(a.author().LinkSummary(plan, true, nil)) }
	default:
		plan, err = a.terminal(a.plain).Link(ctx, linking)
	}
	if err != nil {
		return err
	}
	if a.asJSON {
		a.respellHints(plan.Here.Reports)
	}
	document := struct {
		OK bool `json:"ok"`
		*linker.Plan
	}{plan.OK(), plan}
	err = a.printResult(document, document.OK, show)
	a.printFailures(plan.Here)
	if plan.There != nil {
		a.printFailures(plan.There)
	}
	if plan.Down != nil {
		fmt.Fprintln(a.stderr, "relay:", printable.Line(plan.Down.Error()))
	}
	return err
}

func (a *app) printLinkPreview(plan *linker.Plan) {
	for _, page := range a.author().LinkPreview(plan) {
		a.print(page)
		fmt.Fprintln(a.stdout)
	}
	fmt.Fprintln(a.stdout, "This was a dry run: nothing was written, here or there.")
}
