package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/sys/lazy"
)

const hidden = `"(hidden)"`

// hiddenSequence is four or more masked values in a row on one line.
var hiddenSequence = lazy.Regexp(`"\(hidden\)"(?:, ?"\(hidden\)"){3,}`)

// mask hides each value in decoded text that readable refuses, and every value under an "env"
// key, where people keep tokens. It hides every comment, which may be such a value that was
// commented out. Keys stay, and lines keep their numbers.
func mask(decoded JSONText, readable func(value any) bool) []byte {
	decoded = ReadJSONText(decoded.replaceComments(hideComment))
	text, source := []byte(decoded.Plain), decoded.Source
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var out []byte
	var copied, depth int
	var envDepth int // the depth of the object whose "env" is being read, or 0
	for {
		gap := text[decoder.InputOffset():]
		start := len(text) - len(bytes.TrimLeft(gap, jsonSpace+",:"))
		token, err := decoder.Token()
		if err != nil {
			return append(out, source[copied:]...)
		}
		end := int(decoder.InputOffset())
		isKey := bytes.HasPrefix(bytes.TrimLeft(text[end:], jsonSpace), []byte(":"))
		switch {
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		case isKey && token == "env" && envDepth == 0:
			envDepth = depth
		case !isKey && (envDepth > 0 || !readable(token)):
			out = append(append(out, source[copied:start]...), hidden...)
			copied = end
		}
		if !isKey && depth == envDepth {
			envDepth = 0
		}
	}
}

func hideComment(comment string) string {
	if isLineComment(comment) {
		return "// (hidden)"
	}
	return "/* (hidden)" + strings.Repeat("\n", strings.Count(comment, "\n")) + " */"
}

// collapseHidden replaces a long run of masked values with their count. In a file of one line, the
// run would push our entries out of sight.
func collapseHidden(masked []byte) []byte {
	return hiddenSequence().ReplaceAllFunc(masked, func(run []byte) []byte {
		return fmt.Appendf(nil, `"(%d hidden)"`, bytes.Count(run, []byte(hidden)))
	})
}

// valueCounts counts how often each string and number stands in some settings.
type valueCounts map[any]int

// add counts the values under parsed settings. Going by parsed settings leaves out a value that
// a repeated key overrides, which a change of layout may drop.
func (c valueCounts) add(value any, weight int) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			c.add(member, weight)
		}
	case []any:
		for _, element := range value {
			c.add(element, weight)
		}
	default:
		c[comparableValue(value)] += weight
	}
}

// comparableValue turns a number into a float64, so that 1.0 and 1 are the same map key.
func comparableValue(value any) any {
	if number, ok := value.(json.Number); ok {
		size, _ := number.Float64() // one that is too large becomes an infinity
		return size
	}
	return value
}
