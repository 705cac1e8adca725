package proc

import "strings"

// Launch is how a process was started. What cannot be read is empty.
type Launch struct {
	Program   string   // its path
	Arguments []string // with the program's name first

	environment []string
}

// Getenv returns the value that a variable had when the process started.
func (l Launch) Getenv(name string) string {
	for _, variable := range l.environment {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}
