package tool

import (
	"slices"
	"strings"
)

// Flag is one use of a flag on a tool's command line.
type Flag struct {
	Name string // with its dashes
	// Values are the text after "=", if any, and then every argument up to the next flag. The tools
	// have too many flags for us to know how many values each takes, so the last may be a prompt.
	Values []string

	next string // the argument that follows the flag's own
}

// Flags are the flags that a running tool was started with, in order. No flag library will do, since
// each needs all flags to be declared.
type Flags []Flag

// ParseFlags takes every argument that starts with a dash for a flag. That includes "--": where a
// tool's flags end there, the caller cuts the arguments first.
func ParseFlags(arguments []string) (flags Flags) {
	for i, argument := range arguments {
		if !strings.HasPrefix(argument, "-") {
			if last := len(flags) - 1; last >= 0 {
				flags[last].Values = append(flags[last].Values, argument)
			}
			continue
		}
		name, value, joined := strings.Cut(argument, "=")
		flag := Flag{Name: name}
		if joined {
			flag.Values = []string{value}
		}
		if i+1 < len(arguments) {
			flag.next = arguments[i+1]
		}
		flags = append(flags, flag)
	}
	return flags
}

// Named returns the uses of a flag, under any of its names.
func (flags Flags) Named(names ...string) Flags {
	return slices.DeleteFunc(slices.Clone(flags), func(flag Flag) bool { return !slices.Contains(names, flag.Name) })
}

// Has reports whether a flag was given.
func (flags Flags) Has(name string) bool { return len(flags.Named(name)) > 0 }

// Values returns all values of a flag that takes several, and whose uses add up.
func (flags Flags) Values(names ...string) (values []string) {
	for _, flag := range flags.Named(names...) {
		values = append(values, flag.Values...)
	}
	return values
}

// Last returns the value of a flag that takes one, and whose last use wins. It is "" if there is none.
func (flags Flags) Last(name string) string {
	if uses := flags.Named(name); len(uses) > 0 && len(uses[len(uses)-1].Values) > 0 {
		return uses[len(uses)-1].Values[0]
	}
	return ""
}

// OneValue returns the value of a flag that always takes exactly one, even one that starts with a dash.
func (f Flag) OneValue() string {
	if len(f.Values) > 0 {
		return f.Values[0]
	}
	return f.next
}
