package peer

import (
	"fmt"
	"os"
	"strings"
)

// Launch asks the kernel how the process was started.
func (p Process) Launch() Launch {
	list := func(name string) []string {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID, name))
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
	}
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", p.PID))
	return Launch{Program: program, Arguments: list("cmdline"), environment: list("environ")}
}
