package proc

import (
	"fmt"
	"os"
	"strings"
)

// Launch asks the kernel how the process was started.
func (p Process) Launch() Launch {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", p.PID))
	return Launch{Program: program, Arguments: p.Arguments(), environment: p.list("environ")}
}

// Arguments returns Launch().Arguments, but reads one file of /proc and not three.
func (p Process) Arguments() []string { return p.list("cmdline") }

func (p Process) list(name string) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID, name))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}
