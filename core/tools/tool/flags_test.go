package tool

import (
	"slices"
	"strings"
	"testing"
)

func TestFlagValues(t *testing.T) {
	for line, want := range map[string][]string{
		"tool":                       nil,
		"tool a":                     nil,
		"tool --deny":                nil,
		"tool --deny a b --other c":  {"a", "b"},
		"tool --deny=a=b c":          {"a=b", "c"},
		"tool --deny=":               {""},
		"tool -d a --other --deny b": {"a", "b"},
		"tool --deny-all a":          nil,
		"tool --deny a -- b -d c":    {"a", "c"},
	} {
		if got := ParseFlags(strings.Fields(line)).Values("--deny", "-d"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestFlagWithOneValue(t *testing.T) {
	for _, c := range []struct{ line, last, first string }{
		{"tool --mode a prompt", "a", "a"},
		{"tool --mode a --mode=b prompt", "b", "a"},
		{"tool --mode a --mode", "", "a"},
		{"tool --mode= prompt", "", ""},
		{"tool --mode -x", "", "-x"},
		{"tool --mode", "", ""},
	} {
		flags := ParseFlags(strings.Fields(c.line))
		if !flags.Has("--mode") || flags.Has("--mod") {
			t.Fatalf("%s: parsed as %+v", c.line, flags)
		}
		if last, first := flags.Last("--mode"), flags[0].OneValue(); last != c.last || first != c.first {
			t.Errorf("%s: the last use gives %q and the first %q, want %q and %q", c.line, last, first, c.last, c.first)
		}
	}
}
