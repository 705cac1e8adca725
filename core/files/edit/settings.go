package edit

import (
	"cmp"
	"fmt"
	"slices"
)

// JSONWith returns the Format of a settings file of the person's. It shows the values in ours, and
// the values that the edit adds or removes, which are only our entries. Every other value is
// masked, and so is every comment.
func JSONWith(ours ...string) Format { return &settings{ours} }

type settings struct{ ours []string }

func (*settings) Personal() bool { return true }

func (s *settings) Show(before, after []byte) (string, string, error) {
	oldText, newText, err := decodeBoth(before, after)
	if err != nil {
		return "", "", err
	}
	changed := valueCounts{}
	if len(after) > 0 { // a deletion takes every value away, whoever wrote it
		oldValues, _ := Parse([]byte(oldText.Plain)) // a new file has none
		newValues, _ := Parse([]byte(newText.Plain)) // it has been decoded
		changed.add(oldValues, -1)
		changed.add(newValues, +1)
	}
	readable := func(value any) bool {
		switch value := value.(type) {
		case bool, nil:
			return true
		case string:
			return changed[value] != 0 || slices.Contains(s.ours, value)
		}
		return changed[comparableValue(value)] != 0 || slices.Contains(s.ours, fmt.Sprint(value))
	}
	return string(collapseHidden(mask(oldText, readable))), string(collapseHidden(mask(newText, readable))), nil
}

func (*settings) Reveal(before, after []byte) (string, string, error) {
	oldText, newText, err := decodeBoth(before, after)
	all := func(any) bool { return true }
	return string(mask(oldText, all)), string(mask(newText, all)), err
}

// decodeBoth decodes a file before and after an edit. It gives no text for a file that has no bytes.
func decodeBoth(before, after []byte) (oldText, newText JSONText, err error) {
	var oldErr, newErr error
	if len(before) > 0 {
		oldText, oldErr = Lenient.Read("", before, "")
	}
	if len(after) > 0 {
		newText, newErr = Lenient.Read("", after, "")
	}
	return oldText, newText, cmp.Or(oldErr, newErr)
}
