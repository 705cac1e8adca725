package core

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// saveLink plans the record of the goal's link, if it has one.
func (b *builder) saveLink() error {
	if b.Link == nil {
		return nil
	}
	path := link.Path(b.Folder, b.Link.Name)
	before, err := b.View.Load(path, record.MaxSize)
	if err != nil {
		return problem.New(path, err, "Make it readable, or move it away, then run the command again.")
	}
	b.RemoveTempFiles(path)
	b.Put(path, before, disk.NewFile(b.Link.Encode(), 0o600), linkFormat{}, "the link's terms, and this machine's key for it")
	return nil
}

// dropLinks plans the end of every link, and says what stays on the other machines.
func (b *builder) dropLinks() {
	dir := link.Dir(b.Folder)
	if !b.leaving() || b.View.Kind(dir) != disk.Folder {
		return
	}
	b.plan.dropLinks = true
	b.Intent.Folders = record.Union(b.Intent.Folders, dir)
	for _, path := range disk.List(dir) {
		if path != link.HubDir(b.Folder) {
			b.discard(path, "a link, with this machine's key for it")
		}
	}
	for _, name := range record.Without(link.Names(b.Folder), b.Unlinked) {
		b.own.Notes = append(b.own.Notes, staysThere(b.Folder, name))
	}
}

func (b *builder) dropHub() {
	if dir := link.HubDir(b.Folder); b.plan.dropLinks && b.View.Kind(dir) != disk.Absent {
		b.Steps = append(b.Steps, tool.Step{Change: txn.Change{Op: txn.DiscardFolder, Path: dir}, Note: "what was on its way over the links"})
	}
}

func staysThere(folder host.Folder, name string) string {
	r, err := link.Load(folder, name)
	if err != nil || r.Via == nil {
		return fmt.Sprintf("On %s, the other end of the link stays, and no longer works. `relay links` there lists it.", name)
	}
	return fmt.Sprintf("On %s (%s), relay stays set up, with its end of the link. To remove it, run there: %s uninstall",
		name, r.Via.Shell, grant.Quote(r.Via.Program))
}

// logOutOfLinks ends the logins that the links keep open. The relay must have stopped.
func logOutOfLinks(folder host.Folder) {
	for _, name := range link.Names(folder) {
		if r, err := link.Load(folder, name); err == nil && r.Via != nil {
			r.Via.Shell.Logout()
		}
	}
}

// linkFormat shows a link's record without its secrets.
type linkFormat struct{}

func (linkFormat) Personal() bool { return false }

func (linkFormat) Show(before, after []byte) (string, string, error) {
	return shownLink(before), shownLink(after), nil
}

func shownLink(data []byte) string {
	const hidden = "(hidden)"
	r, err := link.Decode(data)
	if err != nil { // absent, or damaged and about to be replaced
		return ""
	}
	secrets := []*string{&r.ID, &r.Key, &r.PeerKey, &r.Secret}
	if r.Server != nil {
		r.Server.URL = r.Server.Address()
		secrets = append(secrets, &r.Server.Creds, &r.Server.CA)
	}
	if r.Via != nil {
		for i, entry := range r.Via.Shell.Env {
			name, _, _ := strings.Cut(entry, "=")
			r.Via.Shell.Env[i] = name + "=" + hidden
		}
	}
	for _, secret := range secrets {
		if *secret != "" {
			*secret = hidden
		}
	}
	return string(r.Encode())
}
