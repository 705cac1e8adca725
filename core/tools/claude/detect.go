package claude

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const accountFile = ".claude.json"

// profileFolders are where account switchers keep further logins, under the home folder.
var profileFolders = []string{
	".claude-*", ".config/claude", ".ccs/instances/*", ".claude-profiles/*", ".claude-switch/accounts/*", ".cc-mirror/*/config",
}

var backupWords = []string{"backup", "backups", "bak", "bkp", "old", "orig", "copy", "archive"}

// Detect implements tool.Tool.
func (Tool) Detect(env tool.Env, request tool.Request) tool.Found {
	h := env.Host
	chosen := tool.StateOf[state](env.State)
	// A login that the person deleted is not brought back.
	recorded := slices.DeleteFunc(slices.Clone(chosen.Logins), func(login string) bool {
		return chosen.Files[login].FolderExisted && !disk.IsFolder(login)
	})
	discovered := discover(h)
	oneSpelling := firstSpellings(slices.Concat(recorded, chosen.DeclinedLogins, discovered, request.ClaudeDirs))
	request.ClaudeDirs = oneSpelling(request.ClaudeDirs)
	logins := record.Union(nil, slices.Concat(oneSpelling(discovered), recorded, request.ClaudeDirs)...)

	named := slices.Contains(request.Tools, ID)
	inUse := func(login string) bool { return !isBackup(h, login) || slices.Contains(request.ClaudeDirs, login) }
	if !slices.ContainsFunc(logins, inUse) && (named || h.LookPath("claude") != "") {
		logins = slices.Insert(logins, 0, defaultLogin(h))
	}

	wanted := env.StartsTicked(ID, request)
	targets := make([]tool.Target, len(logins))
	for i, login := range logins {
		targets[i] = describeLogin(h, chosen, login)
		switch {
		case slices.Contains(request.ClaudeDirs, login):
		case slices.Contains(recorded, login):
			targets[i].Ticked = wanted
		case isBackup(h, login):
			targets[i].Ticked = false
			targets[i].Details = append(targets[i].Details, "named like a backup")
		default:
			targets[i].Ticked = wanted && len(request.ClaudeDirs) == 0 && !slices.Contains(chosen.DeclinedLogins, login)
		}
	}
	return tool.Found{Targets: targets, Options: offerOptions(env, request, targets)}
}

// firstSpellings returns a function that gives each folder one path. Symlinks can give a folder
// several, and the one that comes first in known is used.
func firstSpellings(known []string) func(folders []string) []string {
	first := map[string]string{}
	for _, folder := range slices.Backward(known) {
		first[disk.Identity(folder)] = folder
	}
	return func(folders []string) (spelled []string) {
		for _, folder := range folders {
			spelled = append(spelled, cmp.Or(first[disk.Identity(folder)], folder))
		}
		return spelled
	}
}

// Login implements tool.MultiLogin.
func (Tool) Login(env tool.Env, dir string) (tool.Target, error) {
	if !disk.IsFolder(dir) {
		return tool.Target{}, problem.New(dir, errors.New("no such folder"), "Name the folder that CLAUDE_CONFIG_DIR is set to for that login.")
	}
	target := describeLogin(env.Host, tool.StateOf[state](env.State), dir)
	signs := []string{accountFile, "settings.json", "projects"}
	if !slices.ContainsFunc(signs, func(name string) bool { return env.View.Kind(filepath.Join(dir, name)) != disk.Absent }) {
		target.Warning = "This does not look like a login: it has no settings.json or .claude.json."
	}
	return target, nil
}

// describeLogin returns a login's folder, ticked.
func describeLogin(h host.Host, stored state, dir string) tool.Target {
	target := tool.Target{Tool: ID, Title: title, Path: dir, Ticked: true, State: "not connected yet"}
	if _, connected := stored.Files[dir]; connected {
		target.State = "connected"
	}
	email := accountEmail(filepath.Join(dir, accountFile))
	if email == "" && dir == defaultLogin(h) {
		email = accountEmail(filepath.Join(h.Home(), accountFile))
	}
	if email != "" {
		target.Details = append(target.Details, email)
	}
	if !disk.IsFolder(dir) {
		target.Details = append(target.Details, "the folder does not exist yet")
	}
	return target
}

const (
	accountSize = 16 << 10 // room for the account's few fields
	searchLimit = 512 << 20
)

// accountEmail returns the address that a .claude.json is logged in with, or "". Real ones
// reach tens of megabytes, so only the account is parsed.
func accountEmail(path string) string {
	account := disk.Search(path, `"oauthAccount"`, accountSize, searchLimit)
	return gjson.Get("{"+string(account), "oauthAccount.emailAddress").Str
}

// remember puts the person's ticks in the state.
func (s *state) remember(h host.Host, targets []tool.Target) {
	ticked, unticked := tool.SplitByTick(targets)
	declined := slices.DeleteFunc(unticked, func(login string) bool { return isBackup(h, login) })
	s.Logins = slices.Sorted(slices.Values(ticked))
	s.DeclinedLogins = record.Without(record.Union(s.DeclinedLogins, declined...), ticked...)
}

// discover lists the logins that the environment and the home folder show.
func discover(h host.Host) []string {
	var logins []string
	if dir := h.PathFrom("CLAUDE_CONFIG_DIR"); dir != "" {
		logins = append(logins, dir)
	}
	if disk.IsFolder(defaultLogin(h)) {
		logins = record.Union(logins, defaultLogin(h))
	}
	for _, pattern := range profileFolders {
		matches, _ := fs.Glob(os.DirFS(h.Home()), pattern) // fails only on a bad pattern
		for _, match := range matches {
			// Other programs keep a settings.json in such folders, so only this file counts.
			if _, err := os.Stat(filepath.Join(h.Home(), match, accountFile)); err == nil {
				logins = record.Union(logins, filepath.Join(h.Home(), match))
			}
		}
	}
	return logins
}

func defaultLogin(h host.Host) string { return filepath.Join(h.Home(), ".claude") }

func isBackup(h host.Host, login string) bool {
	name, inHome := strings.CutPrefix(login, h.Home()+"/")
	if !inHome || login == h.PathFrom("CLAUDE_CONFIG_DIR") {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.HasSuffix(name, "~") || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(backupWords, word) })
}
