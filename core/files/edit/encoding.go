package edit

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8Mark = "\ufeff"

// utf16Marks holds the encoding that each byte-order mark of UTF-16 announces.
var utf16Marks = map[string]encoding.Encoding{
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// EncodeLike returns text in the encoding of a file's bytes, with the byte-order mark if they have one.
func EncodeLike(data, text []byte) []byte {
	if utf16 := utf16Of(data); utf16 != nil {
		encoded, _ := utf16.NewEncoder().Bytes(text) // UTF-16 can spell any text
		return encoded
	}
	if bytes.HasPrefix(data, []byte(utf8Mark)) {
		return append([]byte(utf8Mark), text...)
	}
	return text
}

// toUTF8 returns a file's text with no byte-order mark. EncodeLike gives the same bytes back.
func (d Dialect) toUTF8(data []byte) ([]byte, error) {
	if utf16Of(data) == nil {
		return bytes.TrimPrefix(data, []byte(utf8Mark)), nil
	}
	if d.OnlyUTF8 {
		return nil, errors.New("saved as UTF-16, which the tool does not read")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !bytes.Equal(EncodeLike(data, text), data) {
		return nil, errors.New("not valid UTF-16")
	}
	return text, nil
}

func utf16Of(data []byte) encoding.Encoding { return utf16Marks[string(data[:min(len(data), 2)])] }
