package codex

import (
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/frame"
)

// SkillName says what the skill is for, because Codex lists skills to the model without their
// descriptions. It lists them in every request, so also in the first and after a compaction.
const SkillName = "ask-or-message-@name-via-agent-relay"

const skillHeader = "---\n# Agent Relay's skill for Codex."

// skillFile introduces a session that has had no message yet. The relay cannot do that through the daemon,
// since it may not be running when the session starts.
var skillFile = ownfile.File{
	Name: "skills/agent-relay/SKILL.md", Noun: "skill", Code: "skill", Header: skillHeader,
	Note: "the skill that tells Codex sessions how to message others",
	Text: skillText, Companion: true, Optional: true, Diagnosed: true,
}

// skillText names no path, so that machines which share Codex's folder can share the file. Codex
// matches no rule against a path that starts with ~/.
func skillText(grant.Speller) []byte {
	speller := Respell(grant.Speller{Probe: "PROBE", Socket: "SOCKET"})
	return []byte(skillHeader + " `relay uninstall` removes this file.\n" +
		"name: " + SkillName + "\n" +
		"description: Ask, message or list your user's other coding sessions, or a person, as in \"ask @reviewer\".\n" +
		"---\n\n" +
		frame.Introduction(speller, "SELF", about) + "\n\n" +
		"For PROBE and SOCKET, write the two whole paths in your approved command prefixes that name agent-relay-probe. " +
		"They are also in rules/agent-relay*.rules, under $CODEX_HOME or ~/.codex. These commands need no escalation.\n" +
		"To learn SELF, run: " + speller.Whoami() + "\n")
}
