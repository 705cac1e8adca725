package claude

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
)

// inert replaces a string that the copy must not keep. It names no file or server, and as a command it does
// nothing.
const inert = "true"

// copier makes the copy of a login's settings that the proof runs under.
//
// One value of the wrong type makes Claude Code ignore a whole file, and only Claude Code
// knows which keys it checks. So the copy keeps the keys and the type of every value, and is made
// harmless by replacing each string that could name a program, a file or a server.
type copier struct {
	move     move
	nowhere  string // an absolute path at which there is nothing
	loopback string // the scripted model's host and port
}

func (c copier) copy(text []byte) ([]byte, error) {
	values, err := edit.Parse(text)
	if err != nil {
		return nil, err
	}
	return encode(c.value("", values)), nil
}

func encode(value any) []byte { return []byte(edit.EncodeJSON(value)) }

// value copies the value at a dotted path, such as ".permissions.allow". A list's items have the list's own
// path.
func (c copier) value(path string, value any) any {
	switch value := value.(type) {
	case string:
		return c.text(path, value)
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, c.item(path, item)...)
		}
		return items
	case map[string]any:
		return c.object(path, value)
	}
	return value
}

func (c copier) object(path string, object map[string]any) map[string]any {
	members := map[string]any{}
	switch path {
	case ".env", ".extraKnownMarketplaces", ".additionalMarketplaces":
		// No member of these makes Claude Code ignore the file, so the copy needs none of them.
	case ".enabledPlugins":
		// Even in safe mode, Claude Code clones the marketplace that a plugin's name ends in.
		for _, state := range object {
			if state == true {
				state = false
			}
			members[fmt.Sprint("plugin", len(members))] = c.value(path+".plugin", state)
		}
	default:
		for name, member := range object {
			members[name] = c.value(path+"."+strings.ReplaceAll(name, ".", "_"), member)
		}
	}
	if strings.HasPrefix(path, ".hooks.") && strings.HasSuffix(path, ".hooks") {
		c.hook(object, members)
	}
	return members
}

// hook finishes the copy of a hook's entry. Our reply hook is the only one that does anything.
func (c copier) hook(original, copied map[string]any) {
	installed, moved := c.move.installed, c.move.moved
	switch kind, _ := original["type"].(string); {
	case original["command"] == installed.PermissionHook(VerbReplyHook):
		copied["command"] = moved.PermissionHook(VerbReplyHook)
		if condition, isText := original["if"].(string); isText {
			copied["if"] = c.move.paths.Replace(condition)
		}
	case slices.Contains([]string{"prompt", "agent", "http", "mcp_tool"}, kind): // these would call on the scripted model
		copied["type"] = "command"
		copied["command"] = inert
	}
}

// item copies one item of a list. A permission rule may become several, or none.
func (c copier) item(path string, item any) []any {
	var moved []string
	switch text, isText := item.(string); {
	case isText && path == ".permissions.allow":
		moved = c.move.rule(text, BashRule.Allows)
	case isText && (path == ".permissions.ask" || path == ".permissions.deny"):
		moved = c.move.rule(text, BashRule.Stops)
	case isText && path == ".sandbox.excludedCommands":
		moved = []string{c.move.paths.Replace(text)}
	default:
		return []any{c.value(path, item)}
	}
	items := make([]any, len(moved))
	for i, text := range moved {
		items[i] = text
	}
	return items
}

// text copies a string. It keeps a single word, since every value of an enumerated setting is one. A URL
// becomes a harmless URL and an absolute path a harmless path, since some keys accept nothing else.
func (c copier) text(path, text string) string {
	if isWord(text) && (text == "" || !namesProgram(path)) {
		return text
	}
	if address, err := url.Parse(text); err == nil && address.Scheme != "" && address.Host != "" {
		return address.Scheme + "://" + c.loopback + "/"
	}
	if filepath.IsAbs(text) && !namesProgram(path) {
		return c.nowhere
	}
	return inert
}

func isWord(text string) bool {
	return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.*") == "" && !strings.HasPrefix(text, ".")
}

// namesProgram reports whether the key at a path holds a program to run. It goes by how Claude Code names
// such keys, so that it also holds for new ones.
func namesProgram(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(path), "s")
	return slices.ContainsFunc([]string{"command", ".arg", "helper", "wrapper", "refresh", "export", "checker", "script"},
		func(ending string) bool { return strings.HasSuffix(name, ending) })
}
