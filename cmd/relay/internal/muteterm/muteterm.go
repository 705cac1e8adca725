// Package muteterm stops bubbletea from asking the terminal for its background colour when it
// is imported, which stalls every command for 5 seconds in a terminal that does not answer.
//
// Go initialises the first package, by import path, whose imports are ready. This one sorts
// before github.com and imports only syscall, so it runs before bubbletea does.
package muteterm

import "syscall"

var term, termWasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. It must be the first thing that main does.
func Restore() {
	if termWasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
