package tooltest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// keepsHardLinks gives each of the tool's files a second name in the dotfiles, before and after setup.
func (s Subject) keepsHardLinks(h *Home) {
	edited, created := s.files(h)
	twin := func(path string) string {
		return filepath.Join(filepath.Dir(h.Dir), strings.ReplaceAll(path, "/", "_"))
	}
	whileLinked := func(path string, run func()) {
		testkit.Must(h, os.Link(path, twin(path)))
		run()
		if text, err := os.ReadFile(path); err == nil && !disk.SameFile(path, twin(path)) {
			h.Fatalf("%s is now a file apart from its hard link:\n%s", path, text)
		}
		testkit.Must(h, os.Remove(twin(path)))
	}
	wantRefusal := func(job core.Job, path, hint string) {
		result, err := job.Apply(h.Context(), h.Host)
		testkit.Must(h, err)
		if !slices.ContainsFunc(result.Reports, func(r tool.Report) bool {
			return r.Error != nil && r.Error.Path == path && strings.Contains(r.Error.Hint, hint)
		}) {
			h.Errorf("%s does not refuse %s with %q: %+v", job.Operation, path, hint, result.Reports)
		}
	}
	found := h.snapshot()
	for _, path := range edited {
		whileLinked(path, func() { wantRefusal(s.setup(), path, "merge this into it by hand") })
	}
	h.Run(s.setup())
	for _, path := range edited {
		whileLinked(path, func() {
			h.Run(s.setup()) // which has nothing to write
			wantRefusal(uninstall, path, "remove these by hand")
		})
		h.Run(s.setup())
	}

	moved := s.setup()
	moved.Request.Socket = filepath.Join(filepath.Dir(h.Dir), "other.sock")
	for _, path := range created {
		whileLinked(path, func() { h.try(moved) })
		h.Run(uninstall)
		h.Run(s.setup())
		whileLinked(path, func() { s.rollBackRemoval(h, path) })
	}
	for _, path := range created {
		testkit.Must(h, os.Link(path, twin(path)))
	}
	if !h.try(uninstall) { // a settings file that setup created
		for _, path := range created {
			testkit.Must(h, os.Remove(twin(path)))
		}
		h.Run(uninstall)
	}
	found.Check(h, h.Dir)
}

// rollBackRemoval fails an uninstall just after it has removed path.
func (s Subject) rollBackRemoval(h *Home, path string) {
	failed := false
	plan := h.plan(uninstall)
	plan.Fault = func(string, string) error {
		if _, err := os.Lstat(path); err != nil && !failed {
			failed = true
			return syscall.EIO
		}
		return nil
	}
	_, err := plan.Apply(h.Context(), nil)
	testkit.Must(h, err)
	testkit.Read(h, path)
	h.Run(s.setup())
}
