// Package host describes the machine and user that core works for, so that nothing in core
// reads the process's own environment, and a test can hand it any other. host.go has Host, and
// folder.go has the paths inside relay's own folder.
package host

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Host is everything core may know about its surroundings.
type Host struct {
	Env        []string // as os.Environ returns it
	OS         string   // as runtime.GOOS spells it
	UID        int
	WorkDir    string
	Executable string // the running program, which setup copies as the probe
	ManagedDir string // an administrator's managed settings; empty for the platform's own folder
}

// SystemFolder returns where an administrator keeps a tool's settings, given its names on Linux and macOS.
func (h Host) SystemFolder(name, onMac string) string {
	switch {
	case h.ManagedDir != "":
		return filepath.Join(h.ManagedDir, name)
	case h.OS == "darwin":
		return filepath.Join("/Library/Application Support", onMac)
	}
	return filepath.Join("/etc", name)
}

// Getenv returns the last value given for a variable, or "".
func (h Host) Getenv(name string) string {
	value := ""
	for _, entry := range h.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// Home returns the user's home folder, or "" when HOME is unset.
func (h Host) Home() string {
	if home := h.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return ""
}

// UserName returns the name of the person's account.
func (h Host) UserName() string {
	if name := cmp.Or(h.Getenv("USER"), h.Getenv("LOGNAME")); name != "" {
		return name
	}
	if account, err := user.LookupId(strconv.Itoa(h.UID)); err == nil {
		return account.Username
	}
	return fmt.Sprintf("user-%d", h.UID)
}

// WithHome returns the host with another HOME.
func WithHome(h Host, home string) Host {
	h.Env = append(slices.Clip(h.Env), "HOME="+home)
	return h
}

// InHome reports whether a path lies under the home folder, comparing the text only.
func InHome(h Host, path string) bool { return strings.HasPrefix(path, h.Home()+"/") }

// Abs makes a path absolute and leaves "" as it is. It expands a leading ~, because no shell
// has done so for a path that was typed in the wizard or after --flag=.
func (h Host) Abs(path string) string {
	switch {
	case path == "":
		return ""
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(h.Home(), path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(h.WorkDir, path)
}

// PathFrom returns the absolute path that a variable names, or "".
func (h Host) PathFrom(variable string) string { return h.Abs(h.Getenv(variable)) }

// Short abbreviates the home folder to ~ in a path meant for people.
func (h Host) Short(path string) string {
	if rest, ok := strings.CutPrefix(path, h.Home()+"/"); ok && h.Home() != "" {
		return "~/" + rest
	}
	return path
}

// LookPath finds a program in the absolute folders of PATH without starting it, or returns "".
func (h Host) LookPath(program string) string {
	for _, dir := range filepath.SplitList(h.Getenv("PATH")) {
		if path := filepath.Join(dir, program); filepath.IsAbs(dir) && IsProgram(path) {
			return path
		}
	}
	return ""
}

// IsProgram reports whether path is a file that this user can run.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}
