// Package lazy puts off work that a package would otherwise do as the program starts. Hooks start
// the program at each prompt or command, and use almost none of it.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern at its first call.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
