package edit

import "testing"

func TestToUTF8(t *testing.T) {
	for data, want := range map[string]string{
		"":               "",
		"a":              "a",
		"a\xff":          "a\xff",
		"\ufeff":         "",
		"\ufeffa\xff":    "a\xff",
		"\xff\xfea\x00":  "a",
		"\xfe\xff\x00a":  "a",
		"\xff\xfea\x00b": "a\ufffd",
	} {
		if got := ToUTF8([]byte(data)); string(got) != want {
			t.Errorf("ToUTF8(%q) = %q, want %q", data, got, want)
		}
	}
}
