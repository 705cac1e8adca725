package core

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// Verify has each real tool try the commands that must run and those that must ask, under
// a harmless copy of each connected login's settings. It needs no account and changes nothing.
//
// A command with the wrong result is no error: see Proof.OK. Nor is a tool that could not be run,
// if another could: its rows are skipped, with the cause. A tool that is not installed is marked
// as not tried, and does not count in Proof.OK. An error means that no proof could be
// made, and is ctx.Err() if it was cancelled.
func Verify(ctx context.Context, h host.Host, opts verify.Options) (verify.Proof, error) {
	stored, err := loadRecord(h)
	if err != nil {
		return verify.Proof{}, err
	}
	var done []verify.Login
	var failures []error
	proved := false
	progress := func(logins []verify.Login) {
		if opts.Progress != nil {
			opts.Progress(verify.ProofOf(slices.Concat(done, logins)))
		}
	}
	for _, t := range tools.All {
		id := t.Info().ID
		tested, isVerifiable := t.(verify.Tool)
		if !isVerifiable || !slices.Contains(stored.Choices.Tools, id) {
			continue
		}
		logins, err := verify.Run(ctx, tested, tool.EnvOf(h, host.FolderOf(h), stored, id), opts, progress)
		done = append(done, logins...)
		if err != nil && ctx.Err() != nil {
			return verify.Proof{Logins: verify.ProofOf(done).Logins}, ctx.Err()
		}
		if err != nil {
			failures = append(failures, err)
		}
		proved = proved || err == nil && len(logins) > 0
	}
	switch {
	case proved:
		return verify.ProofOf(done), nil
	case len(failures) == 1:
		return verify.ProofOf(done), failures[0]
	case len(failures) > 1:
		return verify.ProofOf(done), joinFailures(failures)
	}
	return verify.Proof{}, nothingToVerify()
}

// joinFailures returns one error that names each tool's cause.
func joinFailures(failures []error) error {
	var causes []string
	for _, failure := range failures {
		causes = append(causes, failure.Error())
	}
	return problem.New("", errors.New(strings.Join(causes, "; ")), "Install or update one of them, or name its program as `relay verify --help` shows.")
}

// loadRecord returns an empty record where relay is not set up.
func loadRecord(h host.Host) (record.Record, error) {
	folder := host.FolderOf(h)
	stored, err := record.Load(folder)
	_, explained := errors.AsType[*problem.Error](err)
	switch {
	case explained:
		return stored, err
	case err != nil && !disk.IsAbsent(err):
		return stored, problem.New(folder.Settings(), err, "Make it a file that you can read, then run the command again.")
	}
	return stored, nil
}

func nothingToVerify() error {
	verifiable := slices.DeleteFunc(tools.Infos(), func(info tool.Info) bool { return !info.Verifiable })
	cause := errors.New("no " + verifiable[0].Title + " login is connected, nor another tool that verify covers")
	return problem.New("", cause, "Run `relay init` first. `relay verify --help` lists the tools that it covers.")
}
