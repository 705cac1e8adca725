package verify

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const tempHint = "Set TMPDIR to a folder that you can write to, with a short and plain path."

// Scratch is the disposable folder in which a tool tries the commands.
type Scratch struct {
	Root, Home, WorkDir, TempDir string

	Installed, Moved grant.Speller // the person's probe and socket, and what stands in for them
	Program          string
	ModelURL         string
	Host             host.Host // the person's
}

func newScratch(h host.Host, program string, installed grant.Speller, standInProbe bool) (Scratch, error) {
	parent := cmp.Or(h.PathFrom("TMPDIR"), "/tmp")
	if _, err := (grant.Speller{Probe: parent}).Rules(); err != nil {
		return Scratch{}, problem.New(parent, err, tempHint)
	}
	root, err := os.MkdirTemp(parent, "proof")
	if err != nil {
		return Scratch{}, problem.New(parent, err, tempHint)
	}
	s := Scratch{
		Root: root, Home: filepath.Join(root, "home"), TempDir: filepath.Join(root, "tmp"),
		Installed: installed, Program: program, Host: h,
	}
	s.WorkDir = s.InProject(h.WorkDir)
	s.Moved = grant.Speller{Probe: installed.Probe, Socket: filepath.Join(root, standInName(installed.Socket)), Plain: installed.Plain}
	if standInProbe {
		s.Moved.Probe = s.place(installed.Probe, "probe")
		s.Moved.Socket = s.place(installed.Socket, "with space")
		s.Moved.Home = s.Home
	}
	return s, nil
}

// standInName keeps each kind of character that needs quotes in the socket's path, so that it is
// tried too. The whole path would be too long for a socket.
func standInName(socket string) string {
	name := "stand-in"
	for _, r := range socket {
		if grant.Quote(string(r)) != string(r) && !strings.ContainsRune(name, r) {
			name += string(r)
		}
	}
	return name + ".sock"
}

// place returns where an installed path moves. The whole of it is kept, so that whatever is
// awkward in it is tried too. One that is written with ~/ keeps its very text.
func (s Scratch) place(path, folder string) string {
	if rest, portable := strings.CutPrefix(s.Installed.Written(path), "~/"); portable {
		return filepath.Join(s.Home, rest)
	}
	return filepath.Join(s.Root, folder, filepath.Clean("/"+path))
}

// reset leaves only an empty home, the project and a new stand-in.
func (s Scratch) reset() (*standIn, error) {
	for _, folder := range []string{s.Home, s.InProject(""), s.TempDir} {
		if err := os.RemoveAll(folder); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	if err := Write(s.projectFiles()); err != nil {
		return nil, err
	}
	if s.Moved.Probe != s.Installed.Probe {
		return &standIn{}, Write(map[string][]byte{s.Moved.Probe: standInScript(s.Installed.Probe)})
	}
	return listen(s.Moved.Socket, OnOtherSocket(s.Moved).Socket)
}

// Write makes files under the scratch folder, with the folders above them.
func Write(files map[string][]byte) error {
	for path, data := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return problem.New(path, err, tempHint)
		}
		if err := os.WriteFile(path, data, 0o700); err != nil {
			return problem.New(path, err, tempHint)
		}
	}
	return nil
}

// Env is the environment that every tool gets.
func (s Scratch) Env() []string {
	return []string{
		"HOME=" + s.Home, "TMPDIR=" + s.TempDir, "XDG_RUNTIME_DIR=" + s.TempDir,
		"PATH=" + cmp.Or(s.Host.Getenv("PATH"), "/usr/bin:/bin"), // their program may be a script that needs node
		"SHELL=" + s.Host.Getenv("SHELL"),
		// A stray web request ends at the scripted model, which refuses it.
		"HTTPS_PROXY=" + s.ModelURL, "NO_PROXY=127.0.0.1", "GIT_ALLOW_PROTOCOL=file",
	}
}
