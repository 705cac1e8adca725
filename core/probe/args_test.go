package probe

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"agentrelay.invalid/relay/core/grant"
)

// FuzzWhatFollowsARule checks the security boundary: nothing after a rule's * changes the
// socket, the method or the route. NUL, which no argument can hold, separates the arguments.
func FuzzWhatFollowsARule(f *testing.F) {
	for _, seed := range []string{
		"to=a\x00--body\x00hi", "\x00--socket\x00/other", "\x00--path=/settings", "\x00--body\x00--method\x00PATCH",
		"\x00--\x00x", "a\r\nHost: x", "/../settings#x", "%zz", "1a2b3c4d5e6f", "\x00-path\x00/x",
	} {
		f.Add(seed)
	}
	readPath := regexp.MustCompile(`^/messages\?ref=[[:xdigit:]]{12}$`)
	f.Fuzz(func(t *testing.T, tail string) {
		words := strings.Split(tail, "\x00")
		path, rest := "/send?"+words[0], words[1:]
		if got, err := parseRequest(append([]string{"--socket", "/s", "--method", "POST", "--path", path}, rest...)); err == nil {
			onlyBody := len(rest) == 0 || slices.Equal(rest, []string{"--body", got.body}) || slices.Equal(rest, []string{"--body=" + got.body})
			if got != (request{"/s", "POST", path, got.body}) || !onlyBody || strings.ContainsFunc(path, unicode.IsControl) {
				t.Errorf("socket-request took %q as %+v", words, got)
			}
		}
		if got, err := plainCommands[grant.VerbRead].parse(append([]string{"--socket", "/s"}, words...)); err == nil {
			if got != (request{"/s", "GET", got.path, ""}) || len(words) != 1 || !readPath.MatchString(got.path) {
				t.Errorf("read took %q as %+v", words, got)
			}
		}
	})
}
