package claude

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

func settingsIn(login string) string { return filepath.Join(login, "settings.json") }
func backupIn(login string) string   { return settingsIn(login) + ".relay-desktop-backup" }

// file is one settings file, with every login that leads to it.
type file struct {
	target string // with every link resolved
	place  string // where it is written: a login's own settings.json, unless all of those are links
	logins []string
	former []string // logins that led here at setup, and lead elsewhere now

	state disk.State
	text  []byte // decoded; `{}` for a file that does not exist
	err   error  // why it cannot be edited
}

// gather reads the settings file of each login, once however many logins share it.
func gather(env tool.Env, stored state, logins []string) []*file {
	var files []*file
	byName := map[string]*file{}
	at := func(path string) *file {
		target, err := env.View.Resolve(path)
		target = cmp.Or(target, path)
		// Not the file's own identity: each hard link is replaced by itself.
		name := disk.Identity(filepath.Dir(target)) + "/" + filepath.Base(target)
		if byName[name] == nil {
			byName[name] = &file{target: target, place: target, err: err}
			files = append(files, byName[name])
		}
		return byName[name]
	}
	for _, login := range logins {
		current := at(settingsIn(login))
		current.logins = append(current.logins, login)
		if env.View.Kind(settingsIn(login)) != disk.Link {
			current.place = settingsIn(login)
		}
		if then := stored.Files[login].Target; then != "" && env.View.Kind(then) == disk.File && at(then) != current {
			at(then).former = append(at(then).former, login)
		}
	}
	for _, f := range files {
		f.read(env.View)
	}
	return files
}

func (f *file) read(view *disk.View) {
	if f.err == nil {
		f.state, f.err = view.Load(f.target, settings.MaxSize)
	}
	if f.err == nil && f.state.Exists() && f.state.Kind != disk.File {
		f.err = disk.ErrNotRegular
	}
	if f.err != nil {
		f.err = problem.New(f.path(), f.err, hintFor(f.err))
		return
	}
	f.text, f.err = settings.Decode(f.path(), f.state.Data)
	if f.err == nil {
		f.err = settings.CheckShape(f.path(), f.text)
	}
}

func hintFor(err error) string {
	switch {
	case errors.Is(err, disk.ErrTooLarge):
		return "Claude Code ignores a settings file over 2 MiB. Shorten it, then run the command again."
	case errors.Is(err, disk.ErrNotRegular), errors.Is(err, disk.ErrDangling):
		return "Put a regular file in its place, or remove it, then run the command again."
	}
	return "Make it readable, then run the command again."
}

// path is the name that the person knows the file by.
func (f *file) path() string {
	if len(f.logins) == 0 {
		return f.target
	}
	return settingsIn(f.logins[0])
}

// isLinked reports whether a link leads to the file, other than one on the way to the home folder.
func (f *file) isLinked(env tool.Env) bool {
	home, _ := env.View.Resolve(env.Host.Home())
	below, inHome := strings.CutPrefix(f.path(), env.Host.Home()+"/")
	return f.target != f.path() && (!inHome || f.target != filepath.Join(home, below))
}

// history merges what the records say about the logins that lead, or led, to the file.
func (f *file) history(stored state) (past history) {
	for _, login := range slices.Concat(f.logins, f.former) {
		entry, known := stored.Files[login]
		rules := stored.Rules[settingsIn(login)]
		past.known = past.known || known || len(rules) > 0
		past.created = past.created || entry.Created
		past.original = cmp.Or(past.original, entry.Original)
		past.ours = past.ours.union(entries{hooks: entry.Hooks, rules: rules, direct: entry.DirectDelivery, containers: entry.Containers})
	}
	return past
}

// history is what setup has done to a file so far.
type history struct {
	known    bool
	created  bool
	original string // digest
	ours     entries
}
