package ownfile

import (
	"bytes"
	"errors"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

type planner struct {
	*tool.Draft[State]
	file   File
	now    onDisk
	report tool.Report
}

// Plan writes, updates or removes the file. The result has one report, or none when the tool
// neither is nor will be connected; a tool appends its own findings to it.
func (f File) Plan(env tool.Env, want tool.Want, text []byte, grant tool.Grant) tool.Result {
	p := planner{Draft: tool.NewDraft[State](env, want), file: f}
	folder := p.Stored.Folder
	if folder == "" && want.Connected {
		folder = want.Found.Targets[0].Path
	}
	if folder == "" {
		return p.Result(grant)
	}
	p.now = f.inspect(env, folder)
	p.report = tool.Report{Tool: f.Tool.ID, Title: f.Tool.Title, Path: p.now.path}
	p.Sweep(p.now.path)

	err := p.now.err
	if err == nil && want.Connected {
		err = p.connect(folder, text)
	} else if err == nil {
		err = p.release()
	}
	if err != nil {
		p.report.Refuse(err)
	}
	p.Reports = append(p.Reports, p.report)
	return p.Result(grant)
}

func (p *planner) connect(folder string, text []byte) error {
	noun := p.file.Noun
	p.report.Outcome, p.report.Summary = tool.Unchanged, noun
	switch {
	case p.now.state.Kind == disk.File && bytes.Equal(p.now.state.Data, text):
		// An identical file that setup did not write serves as well, and stays the person's.
	case p.now.author == stranger:
		return p.file.inTheWay(p.Env, p.now)
	case p.now.author == person:
		p.report.Summary = noun + ", with your edits"
		p.report.Findings = append(p.report.Findings, p.judgeEdits(text))
	default:
		if err := p.write(text); err != nil {
			return err
		}
	}
	p.Intent.Folder, p.Final.Folder = folder, folder
	return nil
}

func (p *planner) judgeEdits(ours []byte) finding.Finding {
	edited := tool.Edited{Path: p.now.path, Noun: p.file.Noun, Code: p.file.Code, Text: p.now.state.Data, Ours: ours}
	if p.file.Tool.Polls {
		return edited.JudgeScript(p.Choices)
	}
	return edited.Warning()
}

func (p *planner) write(text []byte) error {
	if err := p.writable(); err != nil {
		return err
	}
	after := disk.NewFile(text, 0o600)
	drift := finding.Drift(p.file.Code+"-missing", p.now.path, "The "+p.file.Noun+" is gone.")
	if p.now.author == setup {
		after = p.now.state.With(text)
		drift = finding.Drift(p.file.Code+"-outdated", p.now.path, "The "+p.file.Noun+" is from another build, or names another probe or socket.")
	}
	p.Put(p.now.path, p.now.state, after, edit.Text, p.file.Note)
	p.report.Outcome = tool.Connected
	p.report.Findings = append(p.report.Findings, drift)
	p.Intent.Texts = record.Union(p.Intent.Texts, disk.Digest(text))
	p.Final.Texts = []string{disk.Digest(text)}
	return nil
}

func (p *planner) release() error {
	switch p.now.author {
	case nobody:
		p.report.Outcome, p.report.Summary = tool.Skipped, "already gone"
	case setup:
		if err := p.writable(); err != nil {
			return err
		}
		p.report.Outcome, p.report.Summary = tool.Removed, "removed"
		p.Put(p.now.path, p.now.state, disk.State{}, edit.Text, "relay's "+p.file.Noun)
	case person:
		p.report.Outcome, p.report.Summary = tool.Kept, "left in place: you have edited it"
	case stranger:
		p.report.Outcome, p.report.Summary = tool.Kept, "left in place: this setup did not write it"
		if p.file.resembles(p.now) {
			p.report.Notes = append(p.report.Notes, tool.AdoptNote)
		}
	}
	// An edited file stays known, so that connecting again does not take it for a stranger's.
	if p.now.author != person || p.Operation == record.Uninstall {
		p.Final = State{}
	}
	return nil
}

func (p *planner) writable() error {
	if folder := filepath.Dir(p.now.path); !disk.Writable(folder) {
		return problem.New(folder, errors.New("read-only"), "Make the folder writable, then run the command again.")
	}
	return nil
}
