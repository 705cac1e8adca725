package api

import (
	"net/http"
	"strings"

	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// DirectSuffix may follow the name of an agent on this machine. NAME@direct means the same as NAME.
	DirectSuffix = "@direct"
	// Here stands for the session of the sender's worktree.
	Here = "."
)

// Names are plain ASCII, so that none can pass for another or mean anything to a shell.
const (
	maxName = 64
	maxSlug = 32

	nameRule = "Use up to 64 letters, digits, dots, dashes and underscores, with a letter or digit at each end."
)

// ParseAddress returns the name in an address: NAME, @NAME or NAME@direct. That of an agent on another
// machine is the whole of NAME@LINK.
func ParseAddress(typed string) (string, error) {
	typed = strings.TrimSuffix(typed, DirectSuffix)
	name, link, isLinked := strings.Cut(strings.TrimPrefix(typed, "@"), "@")
	if isLinked && isName(name) && isName(link) {
		return strings.ToLower(name + "@" + link), nil
	}
	return ParseName(typed)
}

// AddressOf returns the address of an agent, given its name.
func AddressOf(name string) string {
	if strings.Contains(name, "@") {
		return name
	}
	return name + DirectSuffix
}

// SplitAddresses returns the addresses in a list with commas between them: at least one, even if empty.
func SplitAddresses(list string) (addresses []string) {
	for typed := range strings.SplitSeq(list, ",") {
		if typed = strings.TrimSpace(typed); typed != "" {
			addresses = append(addresses, typed)
		}
	}
	if len(addresses) == 0 {
		return []string{list}
	}
	return addresses
}

// ParseName returns an agent's name in lower case, without the @ that may lead it.
func ParseName(typed string) (string, error) { return parseWithSigil(typed, "@") }

// ParseChannel returns a channel's name in lower case, without the # that may lead it.
func ParseChannel(typed string) (string, error) { return parseWithSigil(typed, "#") }

func parseWithSigil(typed, sigil string) (string, error) {
	name := strings.TrimPrefix(typed, sigil)
	if !isName(name) {
		return "", problem.Refuse(http.StatusBadRequest, "bad_name", nameRule, "%.80q cannot be a name", typed)
	}
	return strings.ToLower(name), nil
}

func isName(word string) bool {
	return word != "" && len(word) <= maxName && word == trimName(word) && strings.TrimFunc(word, isNameCharacter) == ""
}

// Mentions returns each name that follows an @ in text, once. An email address is no mention.
func Mentions(text string) []string {
	return afterAt(text, func(typed string) string {
		name, _, _ := strings.Cut(typed, "@")
		return name
	})
}

// AddressesIn is like Mentions, but keeps the @LINK of an agent on another machine.
func AddressesIn(text string) []string {
	return afterAt(text, func(typed string) string { return typed })
}

func afterAt(text string, keep func(typed string) string) []string {
	var names []string
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '@' && !isNameCharacter(r) }) {
		rest, isMention := strings.CutPrefix(strings.TrimLeft(word, ".-_"), "@")
		if !isMention {
			continue
		}
		if name, err := ParseAddress(trimName(keep(rest))); err == nil && !seen[name] {
			names = append(names, name)
			seen[name] = true
		}
	}
	return names
}

// AliasOf turns the title that a session has in its own tool into a valid name, or "" if nothing is left.
func AliasOf(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !isNameCharacter(r) })
	return shorten(trimName(strings.ToLower(strings.Join(words, "-"))), maxName)
}

// Slug turns text such as a folder's or a user's name into a short valid name, or "" if nothing is left.
func Slug(text string) string { return shorten(AliasOf(text), maxSlug) }

func shorten(name string, limit int) string { return trimName(name[:min(len(name), limit)]) }

func trimName(name string) string { return strings.Trim(name, ".-_") }

func isNameCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' || r == '_'
}
