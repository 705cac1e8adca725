package codex

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestOneRunAnswersEachQuestionWithAccentsWhole(t *testing.T) {
	installed := testkit.Program(t, "lsof")
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	folder := filepath.Join(root, "Zoë")
	testkit.Must(t, os.Mkdir(folder, 0o700))
	t.Chdir(folder)
	const linuxLocale = `[ "$(uname) $LC_ALL" = "Linux en_US.UTF-8" ] && LC_ALL=C.UTF-8` // macOS's may not be installed
	testkit.Must(t, os.WriteFile("lsof", []byte("#!/bin/sh\n"+linuxLocale+"\necho run >>runs\nexec "+installed+` "$@"`), 0o700))
	program := lsof(filepath.Join(folder, "lsof"))

	testkit.Must(t, os.Symlink(folder, filepath.Join(root, "link")))
	want := map[string]int{}
	paths := []string{filepath.Join(folder, "lsof")} // which nobody has open
	for _, name := range []string{"Zoë/one.lock", "link/two.lock"} {
		file, err := os.Create(filepath.Join(root, name))
		testkit.Must(t, err)
		defer file.Close()
		want[file.Name()] = os.Getpid()
		paths = append(paths, file.Name())
	}
	if got := program.openers(paths); !maps.Equal(got, want) {
		t.Errorf("the openers are %v, want %v", got, want)
	}
	if runs := testkit.Read(t, "runs"); runs != "run\n" {
		t.Errorf("the runs are %q", runs)
	}
	if got := program.workingFolder(os.Getpid()); got != folder {
		t.Errorf("the working folder is %q", got)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	if got := program.listeners()[listener.Addr().(*net.TCPAddr).Port]; got != os.Getpid() {
		t.Errorf("the listener is %d", got)
	}
}
