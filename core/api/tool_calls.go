package api

import (
	"path"
	"slices"
)

// IsToolCall reports whether a path is one that our hooks and plugins call by themselves, as opposed
// to one that a session's command calls.
func IsToolCall(urlPath string) bool {
	return slices.Contains([]string{"start", "hook", "poll", "introduction", "preview", "replies", "fyis"}, path.Base(urlPath))
}
