package settings

import (
	"fmt"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/edit"
)

// shape is a JSON object's expected members: an object for a nested shape, a list for nil.
type shape map[string]shape

var editedKeys = shape{
	"permissions": {"allow": nil, "ask": nil, "deny": nil},
	"hooks":       {"SessionStart": nil},
}

// CheckShape refuses decoded text in which a key that setup relies on has the wrong type or
// stands twice: an editor would change the first, and Claude Code reads the last.
func CheckShape(path string, text []byte) error {
	return editedKeys.check(path, text, gjson.ParseBytes(text), "")
}

// CheckReplyHookShape is CheckShape for the list that only the reply hook needs.
func CheckReplyHookShape(path string, text []byte) error {
	return shape{"hooks": {"PreToolUse": nil}}.check(path, text, gjson.ParseBytes(text), "")
}

func (s shape) check(path string, text []byte, object gjson.Result, prefix string) (err error) {
	seen := map[string]bool{}
	object.ForEach(func(key, value gjson.Result) bool {
		inner, watched := s[key.Str]
		name := prefix + key.Str
		switch {
		case !watched:
		case seen[key.Str]:
			err = edit.ErrorAt(path, text, key.Index, fmt.Sprintf("%q is present twice", name),
				"Claude Code reads only the last. Merge the two, then run the command again.")
		case inner == nil && !value.IsArray():
			err = edit.ErrorAt(path, text, value.Index, fmt.Sprintf("%q has the wrong type: it must be a list", name), mendHint)
		case inner != nil && !value.IsObject():
			err = edit.ErrorAt(path, text, value.Index, fmt.Sprintf("%q has the wrong type: it must be an object", name), mendHint)
		case inner != nil:
			err = inner.check(path, text, value, name+".")
		}
		seen[key.Str] = watched
		return err == nil
	})
	return err
}
