// Package ownfile sets up a tool whose whole connection is one new file of ours.
package ownfile

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/tool"
)

const maxSize = 32 << 20

// File describes the file.
type File struct {
	Tool   tool.Info
	Name   string // under the tool's folder, such as "rules/agent-relay.rules"
	Noun   string // what the person would call it, such as "rules file"
	Code   string // starts the codes of its findings
	Note   string // what the preview says that it is for
	Header string // how its text starts, in every release
}

// State is the tool's part of the record.
type State struct {
	Folder string   `json:"folder,omitempty"` // the tool's own
	Texts  []string `json:"texts,omitempty"`  // SHA-256 of each text that setup wrote
}

// MovePaths implements tool.Mover.
func (s *State) MovePaths(move func(string) string) {
	s.Folder = move(s.Folder)
	if s.Folder == "" {
		s.Texts = nil
	}
}

// NewState is for tool.Info.
func NewState() any { return new(State) }

// author is whose file has our file's name.
type author int

const (
	nobody author = iota
	setup         // a text that setup wrote
	person        // ours, edited since
	stranger
)

// onDisk is the file as it is now.
type onDisk struct {
	path   string
	state  disk.State
	author author
	err    error
}

func (f File) inspect(env tool.Env, folder string) onDisk {
	texts := tool.StateOf[State](env.State).Texts
	now := onDisk{path: filepath.Join(folder, f.Name)}
	now.state, now.err = env.View.Load(now.path, maxSize)
	switch {
	case now.err != nil:
		now.err = problem.New(now.path, now.err, "Make it readable or move it away, then run the command again.")
	case !now.state.Exists():
	case now.state.Kind != disk.File || len(texts) == 0:
		now.author = stranger
	case slices.Contains(texts, disk.Digest(now.state.Data)):
		now.author = setup
	default:
		now.author = person
	}
	return now
}

// Detect returns the tool's one target, if the tool is there at all. Once set up, it keeps to
// the recorded folder whatever the environment says today.
func (f File) Detect(env tool.Env, request tool.Request, folder string) tool.Found {
	recorded := tool.StateOf[State](env.State).Folder
	if recorded != "" {
		folder = recorded
	}
	named := slices.Contains(request.Tools, f.Tool.ID)
	if !named && recorded == "" && !disk.IsFolder(folder) && env.Host.LookPath(f.Tool.Program) == "" {
		return tool.Found{}
	}
	condition := map[author]string{
		nobody:   "not connected yet",
		setup:    "connected",
		person:   "connected, with your edits to its " + f.Noun,
		stranger: filepath.Base(f.Name) + " is there already",
	}[f.inspect(env, folder).author]
	return tool.Found{Targets: []tool.Target{{
		Tool: f.Tool.ID, Title: f.Tool.Title, Path: folder, State: condition, Ticked: env.Wants(f.Tool.ID, request),
	}}}
}

// Lookalikes offers a file that starts like ours, and that no record accounts for.
func (f File) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	if len(found.Targets) == 0 {
		return nil
	}
	folder := found.Targets[0].Path
	now := f.inspect(env, folder)
	if now.author != stranger || !f.resembles(now) {
		return nil
	}
	if _, inUse := setupOf(env, now); inUse {
		return nil
	}
	claim := func(state *State) { *state = State{Folder: folder, Texts: []string{disk.Digest(now.state.Data)}} }
	return []tool.Lookalike{tool.NewLookalike(f.Tool.ID, now.path, "the whole file, which starts like relay's "+f.Noun, claim)}
}

func (f File) resembles(now onDisk) bool {
	return now.state.Kind == disk.File && bytes.HasPrefix(now.state.Data, []byte(f.Header))
}

// quotedProbe matches the built-in probe's path in a file of ours.
var quotedProbe = regexp.MustCompile(`"(/[^"]*/` + host.ProbeName + `)"`)

// setupOf returns the folder of another setup whose probe the file names, if that still exists.
func setupOf(env tool.Env, now onDisk) (folder host.Folder, exists bool) {
	if match := quotedProbe.FindSubmatch(now.state.Data); match != nil {
		folder, _, exists = env.OtherSetup(string(match[1]))
	}
	return folder, exists
}

func (f File) inTheWay(env tool.Env, now onDisk) error {
	if other, inUse := setupOf(env, now); inUse {
		return tool.SetUpElsewhere(now.path, other)
	}
	hint := "Move it away, then run the command again."
	if f.resembles(now) {
		hint = "It starts like relay's " + f.Noun + ", but no record says so. If it is, run `relay init --adopt`; if not, move it away."
	}
	return problem.New(now.path, errors.New("a file that setup did not write is in the way"), hint)
}
