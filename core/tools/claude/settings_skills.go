package claude

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/tools/tool"
)

// A skill, a slash command and an agent are each defined by a Markdown file, whose front matter
// can declare hooks. Those hooks are in no settings file, and start when the definition is used.

const (
	skillFile         = "SKILL.md"
	maxDefinitionSize = 1 << 20
	// maxDefinitionDepth is how many folders deep definitions are looked for. It also ends a loop of symlinks.
	maxDefinitionDepth = 5
)

var definitionKinds = []string{"skills", "commands", "agents"}

// definitionWithShellHook returns a definition that the session can use and that may have a
// PreToolUse hook for the shell.
func (s sessionSettings) definitionWithShellHook() (path string, found bool) {
	if strings.Contains(s.flags.Last("--agents"), beforeTool) {
		return commandLine, true
	}
	for _, place := range s.definitionPlaces() {
		definitions := definitionsAt(place, maxDefinitionDepth)
		if i := slices.IndexFunc(definitions, declaresShellHook); i >= 0 {
			return definitions[i], true
		}
	}
	return "", false
}

// definitionPlaces lists the files and folders from which a session loads definitions when it starts.
func (s sessionSettings) definitionPlaces() (places []string) {
	projects := slices.Concat(s.flags.Values("--add-dir"), s.layers.union("permissions.additionalDirectories"), []string{managedFolder(s.host)})
	if project := s.host.WorkDir; project != "" {
		projects = append(projects, git.MainCheckout(git.Root(project)))
		for ; project != s.host.Home() && project != filepath.Dir(project); project = filepath.Dir(project) {
			projects = append(projects, project)
		}
	}
	plugins, _ := s.layers.pluginFolders(s.login)
	roots := append([]string{s.login}, plugins...)
	for _, project := range projects {
		if folder := filepath.Join(s.host.Abs(project), ".claude"); project != "" && disk.IsFolder(folder) {
			roots = append(roots, folder)
		}
	}
	for _, kind := range definitionKinds {
		for _, root := range roots {
			places = append(places, filepath.Join(root, kind))
		}
	}
	for _, plugin := range plugins {
		manifest := settingsFormat.Read(manifestOf(plugin))
		for _, kind := range definitionKinds {
			for _, further := range manifest.Get(kind).Array() {
				places = append(places, filepath.Join(plugin, further.Str))
			}
		}
	}
	return places
}

// definitionsAt returns the Markdown files at or under a path. Of a skill's folder it returns only the
// skill's own file, since the others are examples and references, which may be many.
func definitionsAt(path string, depth int) (definitions []string) {
	if strings.HasSuffix(path, ".md") {
		return []string{path}
	}
	if skill := filepath.Join(path, skillFile); depth < maxDefinitionDepth && disk.Exists(skill) {
		return []string{skill}
	}
	if depth > 0 {
		for _, inside := range disk.List(path) {
			definitions = append(definitions, definitionsAt(inside, depth-1)...)
		}
	}
	return definitions
}

// declaresShellHook reports whether a definition may have a PreToolUse hook for the shell. If it has such a
// hook in YAML that we cannot read, it may, since Claude Code mends some faults in YAML.
func declaresShellHook(path string) bool {
	data, _ := disk.ReadFile(path, maxDefinitionSize) // Claude Code cannot use what cannot be read
	header, _, _ := bytes.Cut(data, []byte("\n---"))
	if !bytes.Contains(header, []byte(beforeTool)) || !hooksKey().Match(header) {
		return false
	}
	groups := tool.ParseFrontMatter(path, data).Get("hooks." + beforeTool)
	return !groups.IsArray() || slices.ContainsFunc(groups.Array(), func(group gjson.Result) bool { return !namesOtherTools(group.Get("matcher").Str) })
}

var hooksKey = lazy.Regexp(`(?m)^["']?hooks["']? *:`)
