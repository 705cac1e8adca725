package main

import (
	"encoding/hex"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/testkit"
)

// canMount reports whether a script can mount in a namespace of its own. CI must be able to.
var canMount = sync.OnceValue(func() bool {
	return runtime.GOOS == "linux" && (testkit.InCI() || exec.Command("unshare", "-rm", "true").Run() == nil)
})

func scriptCondition(name string) (bool, error) {
	if name != "mounts" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return canMount(), nil
}

// scriptUnshared runs a shell script in a private mount namespace.
func scriptUnshared(ts *testscript.TestScript, _ bool, args []string) {
	unshare, err := exec.LookPath("unshare")
	ts.Check(err)
	ts.Check(ts.Exec(unshare, "-rm", "/bin/sh", "-euxc", `PATH=$PATH:/usr/bin:/bin; . "$0"`, ts.MkAbs(args[0])))
}

func scriptSetAttribute(ts *testscript.TestScript, _ bool, args []string) {
	value, err := hex.DecodeString(args[2])
	ts.Check(err)
	ts.Check(unix.Setxattr(ts.MkAbs(args[0]), args[1], value, 0))
}

// scriptAttributes prints a file's extended attributes.
func scriptAttributes(ts *testscript.TestScript, _ bool, args []string) {
	buffer := make([]byte, 4096)
	size, err := unix.Listxattr(ts.MkAbs(args[0]), buffer)
	ts.Check(err)
	for _, name := range slices.Sorted(strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 })) {
		size, err := unix.Getxattr(ts.MkAbs(args[0]), name, buffer)
		ts.Check(err)
		fmt.Fprintf(ts.Stdout(), "%s %x\n", name, buffer[:size])
	}
}
