package tooltest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/testkit"
)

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
