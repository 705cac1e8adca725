package tooltest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// A fault is an injected error. It fails one file operation of a run, and may fail later ones too.
type fault struct {
	name  string
	err   error
	lasts func(first, path string) bool // whether a later operation fails too
}

var faults = []fault{
	{"one failure", syscall.EIO, func(_, _ string) bool { return false }},
	{"a dead stop", syscall.EIO, func(_, _ string) bool { return true }},
	// A quota, because relay believes ENOSPC only of a disk that really is full.
	{"no room for one file", syscall.EDQUOT, func(first, path string) bool { return path == first }},
}

// everyFault fails each file operation of each kind of run, in a home that has messages.
func (s Subject) everyFault(h *Home) {
	found := testkit.Save(h, h.Dir)
	for _, operation := range []record.Operation{record.Setup, record.Disable, record.Uninstall} {
		if operation != record.Setup {
			h.Run(s.setup())
			h.storeMessages()
		}
		prepared, plan := testkit.Save(h, h.Dir), s.plan(h, operation)
		recovered := map[string]bool{} // most faults leave a home that an earlier one has left too
		for _, fault := range faults {
			if errors.Is(fault.err, syscall.EDQUOT) && operation != record.Uninstall {
				continue // only an uninstall treats it apart
			}
			for at, met := 1, true; met; at++ {
				t := labelled{h.T, fmt.Sprintf("%s, %s at operation %d", operation, fault.name, at)}
				if plan.Check() != nil { // a restored probe is a new file
					plan = s.plan(h, operation)
				}
				var left testkit.Tree
				left, met = applyFailing(h, t, plan, prepared.Tree, fault, at)
				if key := left.Key(); !recovered[key] {
					recovered[key] = true
					h.Run(uninstall)
					found.Tree.Check(t, h.Dir)
					left = found.Tree
				}
				prepared.Restore(t, left)
			}
		}
		found.Restore(h, prepared.Tree)
	}
}

// applyFailing checks what a run with a fault says of itself. It returns the home as the run left it,
// and whether the run had enough operations to meet the fault.
func applyFailing(h *Home, t labelled, plan *core.Plan, before testkit.Tree, fault fault, at int) (after testkit.Tree, met bool) {
	count, first := 0, ""
	plan.Fault = func(_, path string) error {
		if count++; count == at {
			first = path
		}
		if count == at || count > at && fault.lasts(first, path) {
			return fault.err
		}
		return nil
	}
	result, err := plan.Apply(h.Context(), nil)
	after, met = h.snapshot(), count >= at
	failed := err != nil || slices.ContainsFunc(result.Reports, func(r tool.Report) bool { return r.Outcome == tool.Failed })
	warned := err == nil && slices.ContainsFunc(result.Reports, func(r tool.Report) bool {
		return slices.ContainsFunc(r.Findings, func(f problem.Finding) bool { return f.Code == "files-left" })
	})
	if met != (failed || warned) {
		t.Fatalf("of %d operations: the run failed: %t, and warned: %t (%v)", count, failed, warned, err)
	}
	if failed {
		messagesIn(before).Equal(t, messagesIn(after))
	}
	if _, stays := after[ownFolder+"/messages.db"]; warned && stays {
		t.Fatalf("the run succeeded, and left the messages")
	}
	if err == nil && len(result.Changes) == 0 || err != nil && strings.Contains(problem.From(err).Hint, "Nothing was changed") {
		withoutTemporary(before).Equal(t, withoutTemporary(after))
	}
	return after, met
}

// storeMessages puts something in each place that holds messages.
func (h *Home) storeMessages() {
	folder := host.Folder(filepath.Join(h.Dir, ownFolder))
	messages, err := store.Open(folder)
	testkit.Must(h, err)
	_, err = messages.SaveFile("notes.txt", strings.NewReader("attached"))
	testkit.Must(h, err)
	testkit.Must(h, messages.Close())
	testkit.Must(h, os.MkdirAll(link.HubDir(folder), 0o700))
}

func messagesIn(home testkit.Tree) testkit.Tree {
	messages := maps.Clone(home)
	maps.DeleteFunc(messages, func(name, _ string) bool {
		return !slices.ContainsFunc([]string{"/messages.db", "-notes.txt", "/hub"}, func(end string) bool { return strings.HasSuffix(name, end) })
	})
	return messages
}

// withoutTemporary leaves out the scratch files that a write could not clear away after it failed.
func withoutTemporary(home testkit.Tree) testkit.Tree {
	rest := maps.Clone(home)
	maps.DeleteFunc(rest, func(name, _ string) bool {
		return strings.HasSuffix(name, ".relay-tmp") || strings.HasSuffix(name, ".made-by-relay")
	})
	return rest
}
