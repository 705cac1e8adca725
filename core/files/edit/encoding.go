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

// ToUTF8 returns a file's bytes as UTF-8 text with no byte-order mark. A file that starts with
// the mark of UTF-16 is converted, and any other is taken to be UTF-8 already.
func ToUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // invalid UTF-16 becomes U+FFFD, and no error
	return text
}

// checkEncoding refuses a file that the tool does not read, or whose bytes an edit could not
// give back because they do not survive the conversion to text.
func (d Dialect) checkEncoding(data, text []byte) error {
	switch {
	case utf16Of(data) == nil:
		return nil
	case d.OnlyUTF8:
		return errors.New("saved as UTF-16, which the tool does not read")
	case !bytes.Equal(EncodeLike(data, text), data):
		return errors.New("not valid UTF-16")
	}
	return nil
}

func utf16Of(data []byte) encoding.Encoding { return utf16Marks[string(data[:min(len(data), 2)])] }
