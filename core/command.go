package core

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
)

const (
	programName = "relay"
	npmPackage  = "agent-relay-setup"
	mainFolder  = "cmd/relay"
	mainPackage = "agentrelay.invalid/relay/" + mainFolder
)

// goRunBinary matches where `go run` builds a program, and where it caches one for a while.
var goRunBinary = lazy.Regexp(`/go-build\d+/b\d+/exe/[^/]+$|/[0-9a-f]{64}-d/[^/]+$`)

// npmBinary matches the program inside an npm package for one platform.
var npmBinary = lazy.Regexp(`/node_modules/` + npmPackage + `-[^/]+/` + programName + `$`)

// AsTyped replaces the word relay with [Command] in each `relay …` of a sentence. It is for a sentence whose writer,
// such as the running relay, cannot know how its reader starts this program.
func AsTyped(h host.Host, sentence string) string {
	const opening = "`" + programName + " "
	if !strings.Contains(sentence, opening) {
		return sentence
	}
	return strings.ReplaceAll(sentence, opening, "`"+Command(h)+" ")
}

// Command returns the words that start this very program in a shell. Plain `relay` will not do if the
// program is not on the PATH, if another relay comes first there, or if `go run` or npx fetched it.
func Command(h host.Host) string {
	speller, fromNpm := grant.Speller{Home: h.Home()}, npmBinary().MatchString(h.Executable)
	switch {
	case h.Executable == "" || isThisProgram(h, h.LookPath(programName)):
		return programName
	case fromNpm && isInstalledNpmCommand(h.LookPath(programName)):
		return programName
	case !fromNpm && !goRunBinary().MatchString(h.Executable):
		return speller.Word(h.Executable)
	}
	folder := host.FolderOf(h)
	stored, _ := record.Load(folder) // without a record, the probe's usual place is worth a look
	if probe := cmp.Or(stored.Choices.Probe, host.ProbeIn(string(folder))); isThisProgram(h, probe) {
		return speller.Word(probe)
	}
	if fromNpm { // npx by the package's name could fetch another version
		return speller.Word(h.Executable)
	}
	if disk.IsFolder(filepath.Join(h.WorkDir, mainFolder)) {
		return "go run ./" + mainFolder
	}
	return "go run " + mainPackage
}

func isThisProgram(h host.Host, path string) bool {
	return disk.SameFile(h.Executable, path) || disk.SameBytes(h.Executable, path)
}

// isInstalledNpmCommand reports whether a path is the script that npm, pnpm or bun installed for our package.
// npx makes one too, in a .bin folder that is on the PATH only for its own run.
func isInstalledNpmCommand(path string) bool {
	const maxScript = 4 << 10
	script, _ := disk.ReadFile(path, maxScript) // what cannot be read is not ours
	return bytes.Contains(script, []byte(npmPackage)) && filepath.Base(filepath.Dir(path)) != ".bin"
}
