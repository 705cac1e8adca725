package peer

import "slices"

// shells are the programs through which a tool may run a hook.
var shells = []string{"sh", "dash", "bash", "zsh", "fish", "ksh", "tcsh", "env"}

// Starter returns the program that started a process, looking past any shells between them.
func Starter(pid int) Process {
	for process := range Lineage(pid) {
		found, err := inspect(process.PID)
		if err == nil && process.PID != pid && !slices.Contains(shells, found.program) {
			return process
		}
	}
	return Process{}
}
