package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// listing prints messages a page at a time, so that it never holds them all: as text, or as
// the one document {"messages": […]}.
type listing[T any] struct {
	*app
	out   *bufio.Writer
	text  func(page []T) string // for an empty page, returns a line such as "No messages."
	count int
}

func newListing[T any](a *app, text func([]T) string) *listing[T] {
	return &listing[T]{app: a, out: bufio.NewWriter(a.stdout), text: text}
}

func (l *listing[T]) add(page []T) error {
	if l.asJSON {
		return l.addJSON(page)
	}
	if len(page) == 0 {
		return nil
	}
	if l.count > 0 {
		fmt.Fprintln(l.out)
	}
	l.count += len(page)
	_, _ = l.out.WriteString(l.text(page)) // Flush repeats the error
	return l.out.Flush()
}

func (l *listing[T]) addJSON(page []T) error {
	const margin = jsonIndent + jsonIndent
	for _, message := range page {
		lead := ",\n"
		if l.count == 0 {
			lead = "{\n  \"messages\": [\n"
		}
		fmt.Fprint(l.out, lead, margin)
		if err := writeJSON(l.out, message, margin, jsonIndent); err != nil {
			return err
		}
		l.count++
	}
	return l.out.Flush()
}

// finish ends the list. In JSON, the fields follow it. If cause has cut the list short, the
// document is still a whole one, and says why.
func (l *listing[T]) finish(cause error, fields map[string]any) error {
	switch {
	case cause != nil && (l.count == 0 || !l.asJSON):
		return cause
	case cause != nil:
		_ = l.closeJSON(map[string]any{"ok": false, "error": l.asProblem(cause)}) // the exit status still tells
		return afterJSONError{cause}
	case l.asJSON:
		return l.closeJSON(fields)
	case l.count == 0:
		fmt.Fprint(l.out, l.text(nil))
	}
	return l.out.Flush()
}

func (l *listing[T]) closeJSON(fields map[string]any) (err error) {
	if l.count == 0 {
		fmt.Fprint(l.out, "{\n  \"messages\": []")
	} else {
		fmt.Fprint(l.out, "\n  ]")
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		fmt.Fprintf(l.out, ",\n  %q: ", name)
		err = cmp.Or(err, writeJSON(l.out, fields[name], jsonIndent, jsonIndent))
	}
	fmt.Fprint(l.out, "\n}\n")
	return cmp.Or(err, l.out.Flush())
}
