// Package claude connects Claude Code logins: a SessionStart hook, five permission rules and
// direct delivery in each one's settings.json.
package claude

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// ID is Claude Code's name in flags and records.
const ID = "claude"

const (
	title       = "Claude Code"
	accountFile = ".claude.json"
)

// profileFolders are where account switchers keep further logins, under the home folder.
var profileFolders = []string{
	".claude-*", ".config/claude", ".ccs/instances/*", ".claude-profiles/*", ".claude-switch/accounts/*", ".cc-mirror/*/config",
}

var backupWords = []string{"backup", "backups", "bak", "bkp", "old", "orig", "copy", "archive"}

// Tool is Claude Code.
type Tool struct{}

// ID implements tool.Tool.
func (Tool) ID() string { return ID }

// Detect implements tool.Tool.
func (Tool) Detect(scene tool.Scene, request tool.Request) []tool.Target {
	h, chosen := scene.Host, scene.Stored.Choices
	// A login that the person deleted is not brought back.
	recorded := slices.DeleteFunc(slices.Clone(chosen.Logins), func(login string) bool {
		return scene.Stored.ClaudeFiles[login].FolderExisted && !disk.IsFolder(login)
	})
	logins := record.Union(record.Union(discover(h), recorded...), request.ClaudeDirs...)

	named := slices.Contains(request.Tools, ID)
	inUse := func(login string) bool { return !isBackup(h, login) || slices.Contains(request.ClaudeDirs, login) }
	if !slices.ContainsFunc(logins, inUse) && (named || h.LookPath("claude") != "") {
		logins = slices.Insert(logins, 0, defaultLogin(h))
	}

	wanted := scene.Wants(ID, request)
	targets := make([]tool.Target, len(logins))
	for i, login := range logins {
		targets[i] = Login(h, login)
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
	return targets
}

// Login describes one login's folder, ticked.
func Login(h host.Host, dir string) tool.Target {
	target := tool.Target{Tool: ID, Title: title, Path: dir, Ticked: true}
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

// Remember implements tool.Tool. With nothing ticked the tool is off, and its logins are kept
// for when it is turned on again.
func (Tool) Remember(scene tool.Scene, targets []tool.Target, choices *record.Choices) {
	var ticked, declined []string
	for _, target := range targets {
		if target.Ticked {
			ticked = append(ticked, target.Path)
		} else if !isBackup(scene.Host, target.Path) {
			declined = append(declined, target.Path)
		}
	}
	if len(ticked) > 0 {
		choices.Logins = slices.Sorted(slices.Values(record.Union(nil, ticked...)))
		choices.DeclinedLogins = record.Without(record.Union(choices.DeclinedLogins, declined...), ticked...)
	}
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

// recordedLogins lists the logins that either record knows.
func recordedLogins(stored record.Records) []string {
	logins := slices.Collect(maps.Keys(stored.ClaudeFiles))
	for file := range stored.Rules {
		logins = append(logins, filepath.Dir(file))
	}
	slices.Sort(logins)
	return slices.Compact(logins)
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
