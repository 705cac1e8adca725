package edit

import (
	"bytes"
	"encoding/json"
)

const hidden = `"(hidden)"`

// Redact hides every value under an "env" key of decoded text, where people keep tokens.
// Lines keep their numbers.
func Redact(text []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var out []byte
	copied, depth, envDepth := 0, 0, 0 // envDepth is that of the object whose "env" is being read
	for {
		gap := text[decoder.InputOffset():]
		start := len(text) - len(bytes.TrimLeft(gap, jsonSpace+",:"))
		token, err := decoder.Token()
		if err != nil {
			return append(out, text[copied:]...)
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
		case !isKey && envDepth > 0:
			out = append(append(out, text[copied:start]...), hidden...)
			copied = end
		}
		if !isKey && depth == envDepth {
			envDepth = 0
		}
	}
}
