package model

// Command returns the shell command that an answer runs, or "". It is for a script that wraps another.
func (a Answer) Command() string { return a.command }
