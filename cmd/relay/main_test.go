package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"agentrelay.invalid/relay/core/testkit"
)

// program is the real binary, and otherBuild another build of it. Both are made before any
// test runs: a program written while a parallel test forks may fail with "text file busy".
var program, otherBuild string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "relay-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	dir, err = filepath.EvalSymlinks(dir) // the program prints its own path with links resolved
	if err != nil {
		panic(err)
	}
	// IDs of one length, so that size does not tell the two apart.
	otherBuild = filepath.Join(dir, "other-build")
	if err := os.Rename(build(dir, "relay", "-buildid=b"), otherBuild); err != nil {
		panic(err)
	}
	program = build(dir, "relay", "-buildid=a")
	build(dir, "relay-hub", "-buildid=hub")
	if err := os.Chmod(dir, 0o755); err != nil { // some tests run it as another user
		panic(err)
	}
	m.Run()
}

func build(dir, name, id string) string {
	path, err := testkit.Build(dir, name, testkit.Unsynced, id)
	if err != nil {
		panic(err)
	}
	return path
}

// TestScripts runs testdata/script. Each script has a throwaway $HOME, and these commands:
//
//	exits N PROGRAM ARGS…   run a program, which must exit with status N
//	snapshot NAME           remember the whole home folder: names, bytes, modes and links
//	unchanged NAME          the home folder equals that snapshot
//	replace FILE OLD NEW    edit a file as a person would; \n and \t are understood
//	put FILE TEXT           write a file from a Go string literal's contents
//	mode FILE MODE          the file has this octal mode
//	setattr FILE NAME HEX   set an extended attribute
//	attrs FILE              print the extended attributes
//	unshared FILE           run a shell script in a private mount namespace; needs [mounts]
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:         "testdata/script",
		Condition:   scriptCondition,
		WorkdirRoot: testkit.ShortTempDir(t),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = []string{
				"WORK=" + env.WorkDir, "HOME=" + home, "USER=tester",
				"PATH=" + filepath.Dir(program) + ":" + filepath.Join(env.WorkDir, "bin"),
				"AGENT_RELAY_MANAGED_SETTINGS_DIR=" + filepath.Join(env.WorkDir, "managed"),
				"RELAY=" + program, "OTHER_BUILD=" + otherBuild,
				"SETTINGS=" + filepath.Join(home, ".claude", "settings.json"),
				"OWN=" + filepath.Join(home, ".agent-relay-setup"),
				"PROBE=" + filepath.Join(home, ".agent-relay-setup", "bin", "agent-relay-probe"),
				"PLUGIN=" + filepath.Join(home, ".config", "opencode", "plugins", "agent-relay.js"),
			}
			env.Defer(func() { // a script may end with a relay running, or a socket folder outside the home
				uninstall := exec.Command(program, "uninstall", "--yes")
				uninstall.Env = env.Vars
				_ = uninstall.Run()
			})
			return os.MkdirAll(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    scriptExits,
			"setattr":  scriptSetAttribute,
			"attrs":    scriptAttributes,
			"unshared": scriptUnshared,
			"snapshot": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv("snapshot_"+args[0], strconv.Quote(tree(ts.Check, ts.Getenv("HOME"))))
			},
			"unchanged": func(ts *testscript.TestScript, _ bool, args []string) {
				then, err := strconv.Unquote(ts.Getenv("snapshot_" + args[0]))
				ts.Check(err)
				if now := tree(ts.Check, ts.Getenv("HOME")); now != then {
					ts.Fatalf("the home folder was:\n%s\nand is:\n%s", then, now)
				}
			},
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				text, old := ts.ReadFile(args[0]), unescape(ts, args[1])
				if !strings.Contains(text, old) {
					ts.Fatalf("%q is not in:\n%s", old, text)
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, unescape(ts, args[2]), 1)), 0o644))
			},
			"put": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(unescape(ts, args[1])), 0o644))
			},
			"mode": func(ts *testscript.TestScript, _ bool, args []string) {
				info, err := os.Stat(ts.MkAbs(args[0]))
				ts.Check(err)
				if got := fmt.Sprintf("%o", info.Mode().Perm()); got != args[1] {
					ts.Fatalf("%s has mode %s", args[0], got)
				}
			},
		},
	})
}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func unescape(ts *testscript.TestScript, text string) string {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return text
}

// tree describes everything under dir, a line each.
func tree(check func(error), dir string) string {
	var lines strings.Builder
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		check(err)
		info, err := entry.Info()
		check(err)
		target, _ := os.Readlink(path)
		var data []byte
		if info.Mode().IsRegular() {
			data, err = os.ReadFile(path)
		}
		fmt.Fprintf(&lines, "%s %v %s %.6x\n", strings.TrimPrefix(path, dir), info.Mode(), target, sha256.Sum256(data))
		return err
	}))
	return lines.String()
}
