package edit

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// Equal reports whether two JSON texts hold the same settings, whatever their layout, key
// order, escapes or number spellings.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	first, errA := Parse(a)
	second, errB := Parse(b)
	return errA == nil && errB == nil && equalValues(first, second)
}

// SameComments reports whether two texts have the same comments in the same places, whatever
// their white space and commas.
func SameComments(a, b JSONText) bool {
	return slices.Equal(a.CommentTexts(), b.CommentTexts()) && slices.Equal(beforeComments(a), beforeComments(b))
}

// beforeComments returns the JSON that leads up to each comment from the one before it.
func beforeComments(text JSONText) (parts []string) {
	squeeze := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", ",", "")
	from := 0
	for _, comment := range text.Comments {
		parts = append(parts, squeeze.Replace(text.Plain[from:comment.Start]))
		from = comment.End
	}
	return parts
}

func equalValues(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equalValues)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equalValues)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || equalNumbers(a, b))
	}
	return a == b
}

func equalNumbers(a, b json.Number) bool {
	const precision = 512
	first, _, errA := big.ParseFloat(a.String(), 10, precision, big.ToNearestEven)
	second, _, errB := big.ParseFloat(b.String(), 10, precision, big.ToNearestEven)
	return errA == nil && errB == nil && first.Cmp(second) == 0
}
