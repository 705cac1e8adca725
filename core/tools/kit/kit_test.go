package kit

import (
	"path/filepath"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// rig is a made-up tool with two files and one setting, in a home of its own. Package tooltest
// takes such tools through whole runs.
type rig struct {
	Tool
	t     *testing.T
	home  string
	inUse string // the name of the folder that the tool would use
	state record.Part
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, home: testkit.ShortTempDir(t), inUse: "a"}
	file := func(name string) ownfile.File {
		return ownfile.File{Name: name, Noun: name, Header: "ours", Text: func(grant.Speller) []byte { return []byte("ours") }}
	}
	r.Tool = Tool{
		About:  tool.Info{ID: "wren", Program: "wren"},
		Folder: func(host.Host) string { return r.path(r.inUse) },
		Files:  []ownfile.File{file("first"), file("second")},
		Settings: func(grant.Speller) []jsonfile.Slot {
			return []jsonfile.Slot{{Kind: jsonfile.Setting, Path: "on", Value: "true", Want: []string{"true"}}}
		},
		Grant: func(tool.Env, record.Choices) tool.Grant { return tool.Grant{} },
	}
	testkit.Write(t, r.path("a/theirs"), "")
	testkit.Write(t, r.path("b/theirs"), "")
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.home, name) }

func (r *rig) env() tool.Env {
	return tool.Env{Host: host.Host{Env: []string{"HOME=" + r.home}}, Folder: host.Folder(r.path("relay")), View: &disk.View{}, State: r.state}
}

// run plans and applies an operation, with the named folder unticked, and returns the paths that it changed.
func (r *rig) run(operation record.Operation, unticked string) (changed []string) {
	found := r.Detect(r.env(), tool.Request{})
	for i, target := range found.Targets {
		found.Targets[i].Ticked = target.Ticked && target.Path != r.path(unticked)
	}
	result := r.Plan(r.env(), tool.Want{Operation: operation, Connected: operation == record.Setup, Found: found, Targets: found.Targets})
	for _, step := range result.Steps {
		if failure := (txn.Runner{}).Finish([]txn.Change{step.Change}); failure != nil {
			r.t.Fatal(failure)
		}
		changed = append(changed, step.Path[len(r.home)+1:])
	}
	r.state = result.Final
	return changed
}

func (r *rig) want(operation record.Operation, unticked string, paths ...string) {
	r.t.Helper()
	if got := r.run(operation, unticked); !slices.Equal(got, paths) {
		r.t.Errorf("%s changed %q, want %q", operation, got, paths)
	}
}

func TestFilesAreWrittenBeforeTheSettingsAndRemovedAfterThem(t *testing.T) {
	r := newRig(t)
	found := testkit.Snapshot(t, r.home)
	r.want(record.Setup, "", "a/first", "a/second", "a/settings.json")
	r.want(record.Setup, "")
	r.want(record.Uninstall, "", "a/settings.json", "a/first", "a/second")
	found.Check(t, r.home)
	if len(r.state) > 0 {
		t.Errorf("the record keeps %s", r.state)
	}
}

func TestOneFileInTheWayLeavesTheFolderUnchanged(t *testing.T) {
	r := newRig(t)
	testkit.Write(t, r.path("a/second"), "a stranger's")
	r.want(record.Setup, "")
}

func TestFilesStayWhileTheSettingsCannotBeEdited(t *testing.T) {
	r := newRig(t)
	r.run(record.Setup, "")
	testkit.Write(t, r.path("a/settings.json"), `{"on": true`)
	r.want(record.Uninstall, "")
}

func TestAnUntickedFolderStaysUnticked(t *testing.T) {
	r := newRig(t)
	r.run(record.Setup, "")
	r.inUse = "b"
	r.want(record.Setup, "b")
	r.want(record.Setup, "")
	if got := Folders(r.env()); !slices.Equal(got, []string{r.path("a")}) {
		t.Errorf("connected: %q", got)
	}
}

func TestOnlyAToolWithSeveralFoldersFollowsTheEnvironment(t *testing.T) {
	for oneFolder, want := range map[bool][]string{false: {"b/first", "b/second", "b/settings.json"}, true: nil} {
		r := newRig(t)
		r.OneFolder = oneFolder
		r.run(record.Setup, "")
		r.inUse = "b"
		r.want(record.Setup, "", want...)
	}
}
