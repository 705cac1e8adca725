package screens

import (
	"strings"
	"testing"
)

func TestACommandThatFitsARowIsNotBroken(t *testing.T) {
	const command = "`relay verify --timeout 5m`"
	for width := len(command) + 1; width < 60; width++ {
		whole := false
		for _, row := range wrap([]span{{plain, "Give it more time with "}, {code, command}, {plain, "."}}, width) {
			for _, piece := range row {
				whole = whole || strings.Contains(piece.text, command)
			}
		}
		if !whole {
			t.Errorf("broken at %d columns", width)
		}
	}
}
