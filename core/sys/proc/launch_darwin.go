package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Launch asks the kernel how the process was started. The answer is the number of arguments,
// then the program, the arguments and the environment, each ending in one NUL or more.
func (p Process) Launch() Launch {
	const countSize = 4
	data, err := unix.SysctlRaw("kern.procargs2", p.PID)
	if err != nil || len(data) < countSize {
		return Launch{}
	}
	words := strings.FieldsFunc(string(data[countSize:]), func(r rune) bool { return r == 0 })
	if len(words) == 0 {
		return Launch{}
	}
	end := min(1+int(binary.NativeEndian.Uint32(data)), len(words))
	return Launch{Program: words[0], Arguments: words[1:end], environment: words[end:]}
}

// Arguments returns Launch().Arguments.
func (p Process) Arguments() []string { return p.Launch().Arguments }
