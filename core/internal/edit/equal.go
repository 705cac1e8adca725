package edit

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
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
