package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/tools/tool"
)

const jsonIndent = "  "

// writeJSON writes a value with no line break after it. Each line but the first starts with
// prefix; an empty indent keeps the value on one line.
func writeJSON(out *bufio.Writer, value any, prefix, indent string) error {
	encoder := json.NewEncoder(controlEscaper{out})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	return encoder.Encode(value)
}

// controlEscaper escapes the control characters that encoding/json leaves as they are, such as DEL,
// the C1 controls and those that reorder text, so that JSON is safe to print on a terminal. Each Write
// must be one whole value. The encoder's final line break is dropped.
type controlEscaper struct{ out *bufio.Writer }

func (t controlEscaper) Write(encoded []byte) (int, error) {
	isControl := func(r rune) bool { return r > '~' && printable.Line(string(r)) != string(r) }
	rest := bytes.TrimSuffix(encoded, []byte("\n"))
	for at := bytes.IndexFunc(rest, isControl); at >= 0; at = bytes.IndexFunc(rest, isControl) {
		r, size := utf8.DecodeRune(rest[at:])
		fmt.Fprintf(t.out, `%s\u%04x`, rest[:at], r)
		rest = rest[at+size:]
	}
	_, err := t.out.Write(rest)
	return len(encoded), err
}

// respellHints rewrites the commands in each hint so that they work as typed. It is for JSON, since
// the screens do so themselves.
func (a *app) respellHints(reports []tool.Report) {
	for _, report := range reports {
		for i, finding := range report.Findings {
			report.Findings[i].Hint = core.AsTyped(a.host, finding.Hint)
		}
		if report.Error != nil {
			report.Error.Hint = core.AsTyped(a.host, report.Error.Hint)
		}
	}
}

func (a *app) printJSON(value any) error { return printJSONLine(a.stdout, value, jsonIndent) }

func printJSONLine(to io.Writer, value any, indent string) error {
	out := bufio.NewWriter(to)
	if err := writeJSON(out, value, "", indent); err != nil {
		return err
	}
	fmt.Fprintln(out)
	return out.Flush()
}
