package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

type scope int

const (
	user scope = iota
	project
	flag // given on the command line
	managed
)

// source is one settings file.
type source struct {
	path   string
	scope  scope
	values map[string]any
	err    error // why it could not be read

	hidesHooks bool // it stands for a plugin whose hooks we cannot read
}

// managedFiles lists the administrator's files, weakest first.
func managedFiles(h host.Host) []string {
	dir := cmp.Or(h.ManagedDir, h.SystemFolder("claude-code", "ClaudeCode"))
	files := []string{filepath.Join(dir, "managed-settings.json")}
	for _, path := range disk.List(filepath.Join(dir, "managed-settings.d")) { // what we cannot list, Claude Code cannot either
		if name := filepath.Base(path); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			files = append(files, path)
		}
	}
	return files
}

// sharedSources reads the files that apply whatever the login, strongest first.
func sharedSources(h host.Host) stack {
	sources := append(load(projectFiles(h), project), load(managedFiles(h), managed)...)
	slices.Reverse(sources)
	return sources
}

func load(paths []string, scope scope) []source {
	var sources []source
	for _, path := range paths {
		switch text, err := readSettingsFile(path); {
		case err == nil:
			sources = append(sources, parse(path, scope, text))
		case !disk.IsAbsent(err):
			sources = append(sources, source{path: path, scope: scope, err: err})
		}
	}
	return sources
}

func parse(path string, scope scope, text []byte) source {
	s := source{path: path, scope: scope}
	s.values, s.err = edit.Parse(text)
	return s
}

// mistakes lists the file's known keys that have the wrong type.
func (s source) mistakes() []string { return knownKeys().mistakes("", s.values) }

// get returns the value at a dotted path, or nil.
func (s source) get(path string) any {
	var value any = s.values
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

func (s source) isFile(path string) bool { return s.path == path || disk.SameFile(s.path, path) }

// hook is one entry under an event in a file's hooks.
type hook struct{ matcher, command string }

func (s source) hooks(event string) (all []hook) {
	groups, _ := s.get("hooks." + event).([]any)
	for _, group := range groups {
		members, _ := group.(map[string]any)
		matcher, _ := members["matcher"].(string)
		entries, _ := members["hooks"].([]any)
		for _, entry := range entries {
			members, _ := entry.(map[string]any)
			command, _ := members["command"].(string)
			all = append(all, hook{matcher, command})
		}
	}
	return all
}

// isOurs also takes the reply hook of another machine that shares the file, whose probe is not here.
func (h hook) isOurs(replyHook string) bool {
	parsed, ok := grant.ParseHook(h.command, "~")
	return h.command == replyHook || ok && parsed.Verb == VerbReplyHook
}

// hasReplyHook reports whether command is one of the login's own PreToolUse hooks.
func (st stack) hasReplyHook(command string) bool {
	return slices.ContainsFunc(st.login().hooks("PreToolUse"), func(h hook) bool { return h.command == command })
}

// advise turns an edit of this file into a step that its reader can take.
func (s source) advise(edit string) string {
	if s.scope == managed {
		return "Ask your administrator to " + edit + "."
	}
	return strings.ToUpper(edit[:1]) + edit[1:] + "."
}

// stack is the sources that apply to a session, strongest first.
type stack []source

// decide returns the strongest source that sets a key, and its value.
func (st stack) decide(path string) (source, any) {
	for _, s := range st {
		if value := s.get(path); value != nil {
			return s, value
		}
	}
	return source{}, nil
}

// login returns the login's own file. One that is absent sets nothing.
func (st stack) login() source {
	if own := st.only(user); len(own) > 0 {
		return own[0]
	}
	return source{}
}

func (st stack) isOn(path string) (source, bool) {
	s, value := st.decide(path)
	return s, value == true
}

// gather returns the strings of a list, which adds up across sources.
func (st stack) gather(path string) []string {
	var all []string
	for _, s := range st {
		all = append(all, texts(s.get(path))...)
	}
	return all
}

func (st stack) only(scopes ...scope) stack {
	return where(st, func(s source) bool { return slices.Contains(scopes, s.scope) })
}

// texts returns the strings in a JSON list.
func texts(value any) []string {
	list, _ := value.([]any)
	var found []string
	for _, item := range list {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
