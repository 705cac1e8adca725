// Package codex connects Codex, through one rules file. Its config.toml is never edited.
package codex

import (
	"cmp"
	"context"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
	"agentrelay.invalid/relay/core/internal/tools/codex/threads"
	"agentrelay.invalid/relay/core/internal/tools/codex/verify"
)

// ID is Codex's name in flags and records.
const ID = "codex"

const title = "Codex"

// Tool is Codex.
type Tool struct{}

// Info implements tool.Tool.
func (Tool) Info() tool.Info {
	return tool.Info{
		ID: ID, Title: title, Program: "codex",
		Joins:        "A Codex session joins when it starts, if it runs in Codex's daemon.",
		NewState:     ownfile.NewState,
		NeedsBuiltIn: "only the built-in relay finds and wakes Codex sessions for these rules",
		// Not CODEX_SESSION_ID, with which a subagent would speak as its parent.
		SessionVariable: "CODEX_THREAD_ID",
	}
}

func (t Tool) file() ownfile.File {
	return ownfile.File{
		Tool: t.Info(), Name: rules.FileName, Header: rules.Header,
		Noun: "rules file", Code: "rules",
		Note: "lets the probe's commands run outside Codex's sandbox",
	}
}

// Detect implements tool.Tool. It goes by the folder, since a login may be kept in a keyring.
func (t Tool) Detect(env tool.Env, request tool.Request) tool.Found {
	return t.file().Detect(env, request, folderOf(env.Host))
}

// Plan implements tool.Tool.
func (t Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	speller := want.Choices.Speller()
	result := t.file().Plan(env, want, rules.Text(speller), grant(speller))
	if want.Connected {
		report := &result.Reports[0]
		setup := diagnose.Setup{
			Host: env.Host, Speller: speller, Folder: want.Found.Targets[0].Path,
			Writing: report.Outcome == tool.Connected,
		}
		report.Findings = append(report.Findings, setup.Findings()...)
		report.Findings = append(report.Findings, setup.OtherFolder(folderOf(env.Host))...)
	}
	return result
}

// Lookalikes implements tool.Tool.
func (t Tool) Lookalikes(env tool.Env, found tool.Found) []tool.Lookalike {
	return t.file().Lookalikes(env, found)
}

// Sessions implements tool.Finder.
func (Tool) Sessions(env tool.Env) []tool.Session {
	folder := connectedFolder(env)
	if folder == "" {
		return nil
	}
	return threads.Sessions(folder)
}

// Hints implements tool.Hinter.
func (Tool) Hints(_ tool.Env, speller spell.Speller) spell.Hints { return rules.HintsOf(speller) }

// Prove implements tool.Prover.
func (t Tool) Prove(ctx context.Context, env tool.Env, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	folder := cmp.Or(connectedFolder(env), folderOf(env.Host))
	return verify.Prover(env, t.Info()).Prove(ctx, env.Host, []string{folder}, run, progress)
}

// folderOf returns the folder that a Codex started in this environment would use.
func folderOf(h host.Host) string {
	return cmp.Or(h.PathFrom("CODEX_HOME"), filepath.Join(h.Home(), ".codex"))
}

func connectedFolder(env tool.Env) string { return tool.StateOf[ownfile.State](env.State).Folder }

func grant(speller spell.Speller) tool.Grant {
	return tool.Grant{
		Runs:  "Read, send, fetch and list agents, outside its sandbox",
		Asks:  "Any other command asks, or stays in the sandbox",
		Rules: rules.List(speller),
		Terms: []tool.Term{{
			Summary: "These commands run outside Codex's sandbox",
			Detail:  "The sandbox keeps them from the relay's socket. Your config.toml is not edited, and no hook is added.",
		}, {
			Summary: "Only sessions in Codex's daemon can be reached",
			Detail:  "That leaves out codex exec, --no-daemon, -c and -p. A closed session stays in the daemon for a minute, and can answer a message unseen.",
		}},
		Next: []string{"In a Codex session that is open now, type /new to load the rules."},
	}
}
