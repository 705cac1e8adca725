package core

import (
	"fmt"
	"path/filepath"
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

// saveLink plans the config of the goal's link, if it has one.
func (b *builder) saveLink() error {
	if b.operation == record.Setup {
		b.removeUnsavedLinks()
	}
	if b.link == nil {
		return nil
	}
	path := link.Path(b.Folder, b.link.Name)
	before, err := b.View.Load(path, record.MaxSize)
	if err != nil {
		return problem.New(path, err, "Make it readable, or move it away, then run the command again.")
	}
	b.RemoveTempFiles(path)
	b.Put(path, before, disk.NewFile(b.link.Encode(), 0o600), linkFormat{}, "the link's terms, and this machine's key for it")
	return nil
}

// removeUnsavedLinks plans to delete the temporary files of links that a killed run never saved, since each
// holds a key. The temporary file of a saved link stays, because the relay may be writing it now.
func (b *builder) removeUnsavedLinks() {
	for _, temp := range disk.List(link.Dir(b.Folder)) {
		name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(temp), "."), ".json.")
		if path := link.Path(b.Folder, name); txn.Temp(path) == temp && b.View.Kind(path) == disk.Absent {
			b.RemoveTempFiles(path)
		}
	}
}

// dropLinks plans the end of every link, and says what stays on the other machines.
func (b *builder) dropLinks() {
	dir := link.Dir(b.Folder)
	if !b.removesAll() || b.View.Kind(dir) != disk.Folder {
		return
	}
	b.plan.dropLinks = true
	b.intent.Folders = record.Union(b.intent.Folders, dir)
	for _, path := range disk.List(dir) {
		if path != link.HubDir(b.Folder) {
			b.discard(path, "a link, with this machine's key for it")
		}
	}
	for _, name := range record.Without(link.Names(b.Folder), b.unlinked) {
		b.own.Notes = append(b.own.Notes, otherEndNote(b.Folder, name))
	}
}

// dropHub plans to delete the hub's queues, which hold messages on their way.
func (b *builder) dropHub() {
	if dir := link.HubDir(b.Folder); b.plan.dropLinks && b.View.Kind(dir) != disk.Absent {
		b.Steps = append(b.Steps, tool.Step{Change: txn.Change{Op: txn.DiscardFolder, Path: dir}, Note: "what was on its way over the links"})
	}
}

// otherEndNote says what an uninstall leaves on the other machine of a link.
func otherEndNote(folder host.Folder, name string) string {
	config, err := link.Load(folder, name)
	if err != nil || config.Via == nil {
		return fmt.Sprintf("On %s, the other end of the link stays, and no longer works. `relay links` there lists it.", name)
	}
	return fmt.Sprintf("On %s (%s), relay stays set up, with its end of the link. To remove it, run there: %s uninstall",
		name, config.Via.Shell, grant.Quote(config.Via.Program))
}

// logOutOfLinks ends the logins that the links keep open. The relay must have stopped.
func logOutOfLinks(folder host.Folder) {
	for _, name := range link.Names(folder) {
		if config, err := link.Load(folder, name); err == nil && config.Via != nil {
			config.Via.Shell.Logout()
		}
	}
}

// linkFormat shows a link's config without its secrets.
type linkFormat struct{}

func (linkFormat) Personal() bool { return false }

func (linkFormat) Show(before, after []byte) (string, string, error) {
	return shownLink(before), shownLink(after), nil
}

func shownLink(data []byte) string {
	const hidden = "(hidden)"
	config, err := link.Decode(data)
	if err != nil { // absent, or damaged and about to be replaced
		return ""
	}
	secrets := []*string{&config.ID, &config.Key, &config.PeerKey, &config.Secret}
	if config.Server != nil {
		config.Server.URL = config.Server.Address()
		secrets = append(secrets, &config.Server.Creds, &config.Server.CA)
	}
	if config.Via != nil {
		for i, entry := range config.Via.Shell.Env {
			name, _, _ := strings.Cut(entry, "=")
			config.Via.Shell.Env[i] = name + "=" + hidden
		}
	}
	for _, secret := range secrets {
		if *secret != "" {
			*secret = hidden
		}
	}
	return string(config.Encode())
}
