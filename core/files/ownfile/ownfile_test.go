package ownfile

import (
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

const header, current, earlier = "// ours", "// ours, from this build\n", "// ours, from an earlier build\n"

var plugin = File{
	Name: "plugin.js", Noun: "plugin", Code: "plugin", Header: header, AsideSuffix: ".aside", OtherProductSign: "OTHER",
	Text: func(grant.Speller) []byte { return []byte(current) },
}

func inspect(folder string, memory Memory) OnDisk {
	env := tool.Env{Host: host.Host{Env: []string{"HOME=" + folder}}, View: &disk.View{}}
	info := tool.Info{NewState: func() tool.State { return nil }} // there is no other setup, whose state would be read
	return plugin.Inspect(env, info, record.Choices{}, folder, State{plugin.Name: memory})
}

// apply plans with OnDisk.Connect or OnDisk.Disconnect, and makes the changes.
func apply(t *testing.T, file OnDisk, plan func(OnDisk, *tool.Writes) (tool.Report, Memory)) Memory {
	writes := tool.NewWrites(file.env.View)
	_, memory := plan(file, &writes)
	for _, step := range writes.Steps {
		if failure := (txn.Runner{}).Finish([]txn.Change{step.Change}); failure != nil {
			t.Fatal(failure)
		}
	}
	return memory
}

func TestOnlyATextThatSetupWroteIsReplacedOrRemoved(t *testing.T) {
	wroteEarlier := Memory{Digests: []string{disk.Digest([]byte(earlier))}}
	const none, refused = "", "refused"
	for name, c := range map[string]struct {
		text                    string
		memory                  Memory
		author                  Author
		connected, disconnected string // the file's text afterwards
	}{
		"no file":                 {none, Memory{}, Nobody, current, none},
		"an earlier build's":      {earlier, wroteEarlier, Setup, current, none},
		"ours, edited":            {earlier + "more", wroteEarlier, Person, earlier + "more", earlier + "more"},
		"like ours, unrecorded":   {earlier, Memory{}, Unclaimed, refused, earlier},
		"identical, unrecorded":   {current, Memory{}, Unclaimed, current, current},
		"a stranger's":            {"theirs", Memory{}, Stranger, current, "theirs"},
		"another product's":       {"OTHER", wroteEarlier, Stranger, refused, "OTHER"},
		"recorded, not yet moved": {"theirs", Memory{Digests: wroteEarlier.Digests, SetAside: true}, Stranger, current, "theirs"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, plugin.Name)
			if c.text != none {
				testkit.Write(t, path, c.text)
			}
			file, memory := inspect(folder, c.memory), c.memory
			if err := file.Obstacle(); file.Author != c.author || (err != nil) != (c.connected == refused) {
				t.Fatalf("the author is %d, and the obstacle %v", file.Author, err)
			}
			if c.connected != refused {
				memory = apply(t, file, OnDisk.Connect)
				if got := testkit.Read(t, path); got != c.connected {
					t.Errorf("connected: %q", got)
				}
			}
			apply(t, inspect(folder, memory), OnDisk.Disconnect)
			if got, _ := os.ReadFile(path); string(got) != c.disconnected || disk.Exists(path+plugin.AsideSuffix) {
				t.Errorf("disconnected: %q, among %v", got, disk.List(folder))
			}
		})
	}
}

func TestAFileThatWasSetAsideIsNeverOverwritten(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, plugin.Name)
	testkit.Write(t, path, "theirs")
	memory := apply(t, inspect(folder, Memory{}), OnDisk.Connect)
	testkit.Write(t, path, "theirs too")
	found := testkit.Snapshot(t, folder)

	if memory = apply(t, inspect(folder, memory), OnDisk.Disconnect); !memory.SetAside {
		t.Errorf("the file that was set aside is forgotten")
	}
	found.Check(t, folder)
	if inspect(folder, Memory{}).Obstacle() == nil {
		t.Errorf("a second file may be set aside under the same name")
	}
}
