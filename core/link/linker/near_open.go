package linker

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
)

const maxCredentials = 512 << 10

// openLink works out which kind of link is meant, and reaches the machine or server that it needs.
func (l *Linker) openLink(ctx context.Context) (err error) {
	if err := l.checkJob(); err != nil {
		return err
	}
	job := l.job
	l.stored, _ = link.Load(l.folder, l.name) // a damaged config is replaced
	namesStored := l.stored.ID != "" && job.Via == "" && job.Machine == l.name
	setsThere := job.AcceptThere != "" || job.Program != "" || len(job.ToolsThere) > 0
	setsHere := job.Accept != "" || len(job.Share) > 0
	switch {
	case namesStored && job.Join == "" && l.stored.Server != nil && l.stored.Server.IsUpdatedBy(job.NATS):
		return l.renewServer(ctx)
	case job.NATS != "" || job.Join != "":
		return l.openServer(ctx)
	case namesStored && l.stored.Via == nil && setsThere:
		return problem.Usage("this machine has no shell on "+l.name, "Run `relay link` there to change what it accepts.")
	case namesStored && l.stored.Server != nil:
		l.onlySetsTerms = setsHere && job.Creds == "" && job.CA == ""
		return l.renewServer(ctx)
	case job.Creds != "" || job.CA != "":
		return problem.Usage("--creds and --ca go with --nats or --join", "See `relay link --help`.")
	case namesStored && (l.stored.Via == nil || setsHere && !setsThere): // this end's terms can change while the other machine is away
		l.config, l.onlySetsTerms = l.stored, true
		return nil
	}
	if l.hub, err = link.FindHub(l.host); err != nil {
		return err
	}
	shell, err := l.chooseShell(namesStored)
	if err != nil {
		return err
	}
	return l.reach(ctx, shell, "")
}

// chooseShell returns how to reach the other machine: by the job's command, the stored way, or ssh.
func (l *Linker) chooseShell(namesStored bool) (remote.Shell, error) {
	switch {
	case l.job.Via != "":
		return remote.Via(l.host, l.job.Via), nil
	case namesStored, l.stored.Via != nil && l.stored.Via.Shell.Host == l.job.Machine:
		return l.stored.Via.Shell.Renewed(l.host)
	}
	return remote.OverSSH(l.host, l.job.Machine)
}

// checkJob refuses a wrong command line before anything is started, and settles the link's name.
func (l *Linker) checkJob() error {
	job := &l.job
	l.name = cmp.Or(job.Name, remote.HostIn(job.Machine))
	if err := link.CheckName(l.name); err != nil {
		problem.From(err).Hint += " --name gives a link another name than its host's."
		return err
	}
	for _, level := range []string{job.Accept, job.AcceptThere} {
		if err := link.CheckAccept(api.Accept(level)); level != "" && err != nil {
			return err
		}
	}
	for _, name := range job.ToolsThere {
		if _, err := tools.Named(name); err != nil {
			return err
		}
	}
	job.Share = slices.Clone(job.Share)
	for i, folder := range job.Share {
		resolved, err := filepath.EvalSymlinks(l.host.Abs(folder)) // sessions report their folders with symlinks resolved
		if err != nil || !disk.IsFolder(resolved) {
			return problem.Usage(folder+" is not a folder", "--share names a folder on this machine.")
		}
		job.Share[i] = resolved
	}
	return nil
}

// openServer makes this machine's end of an invitation, and tries the server.
func (l *Linker) openServer(ctx context.Context) (err error) {
	terms := link.Terms{Name: l.name, Accept: api.AcceptHold}
	if l.job.Join != "" {
		l.config, err = link.Join(l.folder, terms, l.job.Join)
	} else {
		l.config, err = link.Invite(l.folder, terms, link.Server{}, time.Now())
	}
	if err != nil {
		return err
	}
	l.config.Server.URL = cmp.Or(l.job.NATS, l.config.Server.URL)
	if err := l.config.Server.CheckURL(); err != nil {
		return err
	}
	if fromVariable := l.host.Getenv("SSL_CERT_FILE"); l.job.CA == "" && fromVariable != "" { // the relay runs without that variable
		l.job.CA = fromVariable
		if err := l.tryServer(ctx); err == nil || problem.From(err).Code != transport.CodeServer {
			return err
		}
		l.job.CA, l.config.Server.CA = "", "" // with certificates, the client refuses a server that has no TLS
	}
	return l.tryServer(ctx)
}

// renewServer gives an existing link the job's login and nodes, and keeps its keys. It makes a new invitation if the
// last one expired unused, or if the config was copied from another machine.
func (l *Linker) renewServer(ctx context.Context) (err error) {
	l.config = l.stored
	expired := l.stored.PeerKey == "" && time.Now().After(l.stored.Expires)
	if expired || l.stored.IsFromElsewhere(l.folder) {
		l.config, err = link.Invite(l.folder, link.Terms{Name: l.name, Accept: api.AcceptHold}, *l.stored.Server, time.Now())
		if err != nil {
			return err
		}
	}
	if l.job.NATS == "" && l.job.Creds == "" && l.job.CA == "" {
		return nil
	}
	l.config.Server.URL = cmp.Or(l.job.NATS, l.config.Server.URL)
	if err := l.config.Server.CheckURL(); err != nil {
		return err
	}
	return l.tryServer(ctx)
}

// tryServer copies the job's credentials and certificates into the config, and connects once.
func (l *Linker) tryServer(ctx context.Context) error {
	if err := readInto(&l.config.Server.Creds, l.host.Abs(l.job.Creds)); err != nil {
		return err
	}
	if err := readInto(&l.config.Server.CA, l.host.Abs(l.job.CA)); err != nil {
		return err
	}
	return transport.Check(ctx, l.config)
}

// readInto replaces content with a file's text, unless path is empty.
func readInto(content *string, path string) error {
	if path == "" {
		return nil
	}
	data, err := disk.ReadFile(path, maxCredentials)
	if err != nil {
		return problem.New(path, err, "Check the path, and that the file is yours to read.")
	}
	*content = string(edit.ToUTF8(data))
	return nil
}
