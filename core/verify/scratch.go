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

	Installed grant.Speller // the person's probe and socket
	Moved     grant.Speller // the probe and socket that the trial uses in their place
	Program   string        // the tool's executable
	ModelURL  string        // of the scripted model
	Host      host.Host     // the person's real environment, from which their settings are read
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
	s.Moved = grant.Speller{Probe: installed.Probe, Socket: filepath.Join(root, standInSocketName(installed.Socket)), Plain: installed.Plain}
	if standInProbe {
		s.Moved.Probe = s.movedPath(installed.Probe, "probe")
		s.Moved.Socket = s.movedPath(installed.Socket, "with space")
		s.Moved.Home = s.Home
	}
	return s, nil
}

// standInSocketName returns a file name that holds each character of the real socket's path that needs
// quotes, so that the quoting is tried too. The whole path, under the scratch folder, would be too long for
// a socket.
func standInSocketName(socket string) string {
	name := "stand-in"
	for _, r := range socket {
		if grant.Quote(string(r)) != string(r) && !strings.ContainsRune(name, r) {
			name += string(r)
		}
	}
	return name + ".sock"
}

// movedPath returns the scratch path that replaces an installed one. It ends in the whole installed path,
// so that any awkward character there is tried too. A path that the rules write with ~/ goes under the
// scratch home, and so keeps its exact text.
func (s Scratch) movedPath(path, folder string) string {
	if rest, portable := strings.CutPrefix(s.Installed.Written(path), "~/"); portable {
		return filepath.Join(s.Home, rest)
	}
	return filepath.Join(s.Root, folder, filepath.Clean("/"+path))
}

// reset readies the folder for the next login. It leaves an empty home and the project's files, and returns
// a new stand-in.
func (s Scratch) reset() (*standIn, error) {
	for _, folder := range []string{s.Home, s.InProject(""), s.TempDir} {
		if err := os.RemoveAll(folder); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	if err := WriteFiles(s.projectFiles()); err != nil {
		return nil, err
	}
	if s.Moved.Probe != s.Installed.Probe {
		return &standIn{}, WriteFiles(map[string][]byte{s.Moved.Probe: standInScript(s.Installed.Probe)})
	}
	return listen(s.Moved.Socket, OnOtherSocket(s.Moved).Socket)
}

// WriteFiles writes files in the scratch folder, and creates their parent folders.
func WriteFiles(files map[string][]byte) error {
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
		"PATH=" + cmp.Or(s.Host.Getenv("PATH"), "/usr/bin:/bin"), // the tool may be a script that needs node
		"SHELL=" + s.Host.Getenv("SHELL"),
		// A stray web request ends at the scripted model, which refuses it.
		"HTTPS_PROXY=" + s.ModelURL, "NO_PROXY=127.0.0.1", "GIT_ALLOW_PROTOCOL=file",
	}
}
