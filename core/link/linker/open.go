package linker

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

const maxCredentials = 512 << 10

// openLink works out which kind of link is meant, and reaches the machine or server that it needs.
func (l *Linker) openLink(ctx context.Context) (err error) {
	if err := l.checkJob(); err != nil {
		return err
	}
	job := l.job
	l.former, _ = link.Load(l.folder, l.name) // a damaged one is replaced
	namesFormer := l.former.ID != "" && job.Via == "" && job.Machine == l.name
	setsThere := job.AcceptThere != "" || job.Program != "" || len(job.ToolsThere) > 0
	setsHere := job.Accept != "" || len(job.Share) > 0
	switch {
	case job.NATS != "" || job.Join != "":
		return l.openServer(ctx)
	case namesFormer && l.former.Via == nil && setsThere:
		return problem.Usage("this machine has no shell on "+l.name, "Run `relay link` there to change what it accepts.")
	case namesFormer && l.former.Server != nil:
		return l.renewServer(ctx)
	case job.Creds != "" || job.CA != "":
		return problem.Usage("--creds and --ca go with --nats or --join", "See `relay link --help`.")
	case namesFormer && (l.former.Via == nil || setsHere && !setsThere): // trust can be narrowed while the other is away
		l.record = l.former
		return nil
	}
	if l.hub, err = link.FindHub(l.host); err != nil {
		return err
	}
	shell, err := l.shell(namesFormer)
	if err != nil {
		return err
	}
	return l.reach(ctx, shell, "")
}

func (l *Linker) shell(namesFormer bool) (remote.Shell, error) {
	switch {
	case l.job.Via != "":
		return remote.Via(l.host, l.job.Via), nil
	case namesFormer, l.former.Via != nil && l.former.Via.Shell.Host == l.job.Machine:
		return l.former.Via.Shell.Renewed(l.host)
	}
	return remote.OverSSH(l.host, l.job.Machine)
}

// checkJob refuses a wrong command line before anything is started, and settles the link's name.
func (l *Linker) checkJob() error {
	job := &l.job
	l.name = cmp.Or(job.Name, hostIn(job.Machine))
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
		resolved, err := filepath.EvalSymlinks(l.host.Abs(folder)) // as a session reports its own
		if err != nil || !disk.IsFolder(resolved) {
			return problem.Usage(folder+" is not a folder", "--share names a folder on this machine.")
		}
		job.Share[i] = resolved
	}
	return nil
}

// hostIn returns the host in any of ssh's destinations: box, me@box or ssh://me@box:22.
func hostIn(destination string) string {
	if address, err := url.Parse(destination); err == nil && address.Scheme == "ssh" {
		destination = address.Hostname()
	}
	return strings.ToLower(destination[strings.LastIndex(destination, "@")+1:])
}

// openServer makes this machine's end of an invitation, and tries the server.
func (l *Linker) openServer(ctx context.Context) (err error) {
	terms := link.Terms{Name: l.name, Accept: api.AcceptHold}
	if l.job.Join != "" {
		l.record, err = link.Join(l.folder, terms, l.job.Join)
	} else {
		l.record, err = link.Invite(l.folder, terms, link.Server{}, time.Now())
	}
	if err != nil {
		return err
	}
	l.record.Server.URL = cmp.Or(l.job.NATS, l.record.Server.URL)
	l.job.CA = cmp.Or(l.job.CA, l.host.Getenv("SSL_CERT_FILE")) // the relay runs without that variable
	return l.tryServer(ctx)
}

// renewServer gives an existing link the job's credentials, and a new invitation if it cannot work without.
func (l *Linker) renewServer(ctx context.Context) (err error) {
	l.record = l.former
	expired := l.former.PeerKey == "" && time.Now().After(l.former.Expires)
	if expired || l.former.Place != link.PlaceOf(l.folder) {
		l.record, err = link.Invite(l.folder, link.Terms{Name: l.name, Accept: api.AcceptHold}, *l.former.Server, time.Now())
		if err != nil {
			return err
		}
	}
	if l.job.Creds == "" && l.job.CA == "" {
		return nil
	}
	return l.tryServer(ctx)
}

// tryServer puts the job's files in the record, and connects once.
func (l *Linker) tryServer(ctx context.Context) error {
	if err := readInto(&l.record.Server.Creds, l.host.Abs(l.job.Creds)); err != nil {
		return err
	}
	if err := readInto(&l.record.Server.CA, l.host.Abs(l.job.CA)); err != nil {
		return err
	}
	return transport.Check(ctx, l.record)
}

func readInto(content *string, path string) error {
	if path == "" {
		return nil
	}
	data, err := disk.ReadFile(path, maxCredentials)
	if err != nil {
		return problem.New(path, err, "Check the path, and that the file is yours to read.")
	}
	*content = strings.TrimPrefix(string(data), "\ufeff")
	return nil
}

// refuseInSession keeps links a person's business. It needs no relay, as there may be none yet.
func refuseInSession(h host.Host) error {
	survey, err := core.Detect(h, tool.Request{})
	if err != nil {
		return err
	}
	if !survey.InsideSession() {
		return nil
	}
	return problem.Coded("not_a_person", "links are for people, and this command runs inside a coding agent's session",
		"Run it in a terminal of your own.")
}
