package tooltest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

const ownFolder = ".agent-relay-setup"

// files returns the person's files that a first setup edits, and the files that it creates, as the
// preview lists them. The checks then do to those files what people do: edit, symlink and share them.
func (s Subject) files(h *Home) (edited, created []string) {
	for _, change := range h.plan(s.setup()).Changes {
		switch {
		case change.Tool != s.ID || strings.HasSuffix(change.Path, "-backup"):
		case change.Action == core.Edit:
			edited = append(edited, change.Path)
		case change.Action == core.Create:
			created = append(created, change.Path)
		}
	}
	return edited, created
}

// healthy reports whether status finds nothing wrong with the tool.
func (s Subject) healthy(h *Home) bool {
	survey, err := core.Detect(h.Host, tool.Request{})
	testkit.Must(h, err)
	status, err := survey.Status()
	testkit.Must(h, err)
	return !slices.ContainsFunc(status.Reports, func(r tool.Report) bool { return r.Tool == s.ID && !r.OK() })
}

// try does a job that may refuse some files, and reports whether it refused none.
func (h *Home) try(job core.Job) bool {
	result, err := job.Apply(h.Context(), h.Host)
	testkit.Must(h, err)
	return result.OK()
}

func adopting(job core.Job) core.Job {
	job.Adopt = true
	return job
}

func (s Subject) keepsLaterEdits(h *Home) {
	const mine = "added after setup"
	edited, created := s.files(h)
	h.Run(s.setup())
	for _, path := range slices.Concat(edited, created) {
		text := testkit.Read(h, path)
		switch {
		case json.Valid([]byte(text)):
			text = strings.Replace(text, "{", `{"mine": "`+mine+`",`, 1)
		case strings.HasSuffix(path, "js"):
			text += "// " + mine + "\n"
		default:
			text += "# " + mine + "\n"
		}
		testkit.Write(h, path, text)
	}
	for _, job := range []core.Job{s.setup(), s.disable(), s.setup(), uninstall} {
		h.Run(job)
		for _, path := range slices.Concat(edited, created) {
			if !strings.Contains(testkit.Read(h, path), mine) {
				h.Fatalf("%s erased the person's edit of %s", job.Operation, path)
			}
		}
	}
	for _, path := range edited {
		if strings.Contains(testkit.Read(h, path), host.ProbeName) {
			h.Errorf("the uninstall left our entries in %s", path)
		}
	}
}

func (s Subject) keepsLinks(h *Home) {
	edited, created := s.files(h)
	link := func(path string) {
		target := filepath.Join(h.Dir, "dotfiles", strings.ReplaceAll(path, "/", "_"))
		testkit.Must(h, os.MkdirAll(filepath.Dir(target), 0o755))
		testkit.Must(h, os.Rename(path, target))
		testkit.Must(h, os.Symlink(target, path))
	}
	originals := map[string]string{}
	for _, path := range edited {
		originals[path] = testkit.Read(h, path)
		link(path)
	}
	found := h.snapshot()
	if !h.try(s.setup()) {
		h.Error("a linked file was refused")
	}
	for _, path := range edited {
		if _, err := os.Readlink(path); err != nil {
			h.Errorf("the link was replaced: %v", err)
		}
		if testkit.Read(h, path) == originals[path] {
			h.Errorf("the file behind %s was not edited", path)
		}
	}
	h.try(uninstall)
	found.Check(h, h.Dir)

	// A link to a file of the person's, at the name of one of ours, may be refused or set aside.
	for _, path := range created {
		testkit.Write(h, path, "mine\n")
		link(path)
	}
	found, dotfiles := h.snapshot(), filepath.Join(h.Dir, "dotfiles")
	h.try(s.setup())
	for _, path := range created {
		if text := testkit.Read(h, filepath.Join(dotfiles, strings.ReplaceAll(path, "/", "_"))); text != "mine\n" {
			h.Errorf("setup wrote through the link at %s", path)
		}
	}
	h.try(uninstall)
	found.Check(h, h.Dir)
}

// leavesReadOnly checks that setup refuses a read-only file or folder. It passes as root too, since
// setup looks at the mode bits.
func (s Subject) leavesReadOnly(h *Home) {
	edited, created := s.files(h)
	for _, path := range created {
		testkit.Must(h, os.MkdirAll(filepath.Dir(path), 0o755))
	}
	for _, path := range slices.Concat(edited, created) {
		locked := path
		if slices.Contains(created, path) {
			locked = filepath.Dir(path)
		}
		info, err := os.Stat(locked)
		testkit.Must(h, err)
		testkit.Must(h, os.Chmod(locked, info.Mode()&^0o222))
		preview := h.plan(s.setup())
		if preview.OK() || slices.ContainsFunc(preview.Changes, func(c core.Change) bool { return c.Path == path }) {
			h.Errorf("%s is not refused while %s is read-only", path, locked)
		}
		testkit.Must(h, os.Chmod(locked, info.Mode()))
	}
}

func (s Subject) noticesDrift(h *Home) {
	edited, created := s.files(h)
	undo := map[string]func() error{}
	for _, path := range edited {
		original := testkit.Read(h, path)
		undo[path] = func() error { return os.WriteFile(path, []byte(original), 0o644) }
	}
	for _, path := range created {
		undo[path] = func() error { return os.Remove(path) }
	}
	h.Run(s.setup())
	for path, undo := range undo {
		testkit.Must(h, undo())
		if s.healthy(h) {
			h.Errorf("status misses that %s has lost what setup wrote", path)
		}
		if h.Run(s.setup()); !s.healthy(h) {
			h.Errorf("setup does not mend %s", path)
		}
	}
}

// asksAboutLookalikes loses relay's folder, in a copy of a home whose original stays in use.
func (s Subject) asksAboutLookalikes(h *Home) {
	edited, created := s.files(h)
	h.Run(s.setup())
	installed := h.snapshot()
	for name, jobs := range map[string][]core.Job{"removed": {adopting(uninstall)}, "adopted": {adopting(s.setup()), uninstall}} {
		copied := h.at(h.Dir + "-" + name)
		testkit.Must(h, exec.Command("cp", "-Rp", h.Dir, copied.Dir).Run())
		testkit.Must(h, os.RemoveAll(filepath.Join(copied.Dir, ownFolder)))
		if _, err := uninstall.Plan(copied.Host); err == nil {
			h.Fatal("an uninstall with no record does not ask about what looks like ours")
		}
		for _, job := range jobs {
			copied.Run(job)
		}
		for _, path := range slices.Concat(edited, created) {
			text, err := os.ReadFile(copied.Dir + strings.TrimPrefix(path, h.Dir))
			if err == nil && (strings.Contains(string(text), host.ProbeName) || slices.Contains(created, path)) {
				h.Errorf("the copy of %s still holds what setup wrote", path)
			}
		}
	}
	installed.Check(h, h.Dir)
}

func (s Subject) leavesAnotherSetup(h *Home) {
	h.Run(s.setup())
	installed := h.snapshot()
	h.Host.Env = append(h.Host.Env, "AGENT_RELAY_HOME="+filepath.Join(filepath.Dir(h.Dir), "second"))
	if h.try(adopting(s.setup())) {
		h.Error("a second relay folder adopted what the first uses")
	}
	h.try(adopting(uninstall))
	installed.Check(h, h.Dir)
}

// servesTwoMachines links the tool's folder in a second home to that of the first, as dotfiles do.
func (s Subject) servesTwoMachines(h *Home) {
	portable := s.setup()
	portable.Request.Options = map[string]bool{"portable": true}
	found := h.snapshot()
	first := h.Run(portable).Found
	folder := first[slices.IndexFunc(first, func(t tool.Target) bool { return t.Tool == s.ID })].Path
	installed := h.snapshot()

	second := h.at(h.Dir + "-second")
	link := filepath.Join(second.Dir, strings.TrimPrefix(folder, h.Dir))
	testkit.Must(h, os.MkdirAll(filepath.Dir(link), 0o755))
	testkit.Must(h, os.Symlink(folder, link))
	if !second.try(s.setup()) || !s.healthy(second) || !s.healthy(h) {
		h.Fatal("the two machines are not both set up")
	}
	second.try(uninstall)
	installed.Check(h, h.Dir)
	h.Run(uninstall)
	found.Check(h, h.Dir)
}

// keepsEditsOfAdopted edits each file that setup created, and then loses relay's folder.
func (s Subject) keepsEditsOfAdopted(h *Home) {
	_, created := s.files(h)
	for _, job := range []core.Job{s.setup(), uninstall} {
		h.Run(s.setup())
		edit := "\n" + strings.Repeat("\t", len(job.Operation)) // the one edit that is valid in every format
		for _, path := range created {
			testkit.Write(h, path, testkit.Read(h, path)+edit)
		}
		testkit.Must(h, os.RemoveAll(filepath.Join(h.Dir, ownFolder)))
		h.try(adopting(job))
		for _, path := range created {
			copies, _ := filepath.Glob(path + "*")
			if filepath.Base(path) != "settings.json" && !slices.ContainsFunc(copies, func(kept string) bool { return strings.HasSuffix(testkit.Read(h, kept), edit) }) {
				h.Errorf("%s --adopt lost the person's edit of %s", job.Operation, path)
			}
		}
	}
}
