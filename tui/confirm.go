package tui

import (
	"context"
	"strings"
)

// Confirm asks a question on one line. Only y agrees.
func (t Terminal) Confirm(ctx context.Context, question string) bool {
	reply, answered := newLineAsker(t).read(ctx, question+" [y/N] ")
	return answered && strings.EqualFold(strings.TrimSpace(reply), "y")
}
