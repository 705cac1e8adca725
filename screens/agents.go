package screens

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
)

// briefColumns is how many columns of the table every agent fills. The later ones may be empty, and
// move beneath the name in a narrow terminal.
const briefColumns = 4

// AgentsText lists who can be messaged. If the table is wider than width, each session's
// whereabouts go beneath its name. A width of 0 is no limit.
func (th Theme) AgentsText(h host.Host, agents []api.Agent, width int) string {
	if len(agents) == 0 {
		return "Nobody yet. Start a session of a connected tool.\n"
	}
	rows, tableWidth := th.table(agentCells(h, agents))
	narrow := width > 0 && tableWidth > width
	if narrow {
		brief := agentCells(h, agents)
		for i := range brief {
			brief[i] = brief[i][:briefColumns]
		}
		rows, _ = th.table(brief)
	}
	lines := []string{rows[0]}
	var notices Text
	for i, agent := range agents {
		lines = append(lines, rows[i+1])
		if where := Whereabouts(h, agent); narrow && where != "" {
			lines = append(lines, th.render(marked(2, span{}, span{faint, where}), width)...)
		}
		if debt := OwedAnswers(agent, time.Now()); narrow && debt != "" {
			lines = append(lines, th.render(marked(2, span{}, span{caution, "owes " + debt}), width)...)
		}
		if agent.Notice != "" {
			notices.addLines(0, plain, "\n"+core.AsTyped(h, agent.Notice))
		} else if agent.CannotBeWoken {
			notices.addLines(0, plain, "\n@"+agent.Name+" "+cannotBeWoken)
		}
	}
	return strings.Join(append(lines, th.render(notices, width)...), "\n") + "\n"
}

// Whereabouts returns a session's folder, branch, login, tmux pane and aliases as one escaped line. It
// is empty for a person.
func Whereabouts(h host.Host, agent api.Agent) string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	add("", folderOf(h, agent))
	add("branch ", agent.Branch)
	add("login ", h.Short(agent.Login))
	add("pane ", agent.Pane)
	add("also ", strings.Join(agent.Aliases, ", "))
	return printable.Line(strings.Join(parts, " · "))
}

// folderOf leaves the folder of a session on another machine whole, since the home there is not this one.
func folderOf(h host.Host, agent api.Agent) string {
	return cmp.Or(agent.FolderThere, h.Short(agent.Folder))
}

// agentCells returns a heading and a row for each agent, without the columns that none of them fills.
func agentCells(h host.Host, agents []api.Agent) [][]span {
	texts := [][]string{{"NAME", "KIND", "STATUS", "UNREAD", "OWES", "FOLDER", "BRANCH", "LOGIN", "PANE", "ALIASES"}}
	for _, agent := range agents {
		texts = append(texts, []string{
			agent.Name, agent.Kind, statusCell(agent), strconv.Itoa(agent.Unread), OwedAnswers(agent, time.Now()),
			folderOf(h, agent), agent.Branch, h.Short(agent.Login), agent.Pane, strings.Join(agent.Aliases, ","),
		})
	}
	cells := make([][]span, len(texts))
	for column, heading := range texts[0] {
		filled := func(row []string) bool { return row[column] != "" }
		if column >= briefColumns && !slices.ContainsFunc(texts[1:], filled) {
			continue
		}
		cells[0] = append(cells[0], span{faint, heading})
		for i, agent := range agents {
			text := texts[i+1][column]
			if agent.Kind != api.Person {
				text = cmp.Or(text, "-")
			}
			cells[i+1] = append(cells[i+1], span{agentCellStyle(heading, agent), text})
		}
	}
	return cells
}

// statusCell returns an agent's status with its marks, as in "busy, free, paused".
func statusCell(agent api.Agent) string {
	status := string(agent.Status)
	if mark := RightsMark(agent.Rights); mark != "" {
		status += ", " + mark
	}
	if agent.Paused {
		status += ", paused"
	}
	return status
}

// RightsMark returns the word that marks a session that runs commands without asking a person.
// It is empty for any other session.
func RightsMark(rights api.Rights) string {
	switch rights {
	case api.Free:
		return "free"
	case api.Judged:
		return "auto"
	}
	return ""
}

// OwedAnswers names those who wait for an agent's answer, and says for how long, as in "@lead (9m)".
// It is empty if nobody waits.
func OwedAnswers(agent api.Agent, now time.Time) string {
	if len(agent.Owes) == 0 {
		return ""
	}
	return printable.Line("@"+strings.Join(agent.Owes, ", @")) + " (" + Age(now.Sub(agent.OwesSince)) + ")"
}

// Age rounds a length of time down to its largest unit.
func Age(length time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case length >= day:
		return fmt.Sprintf("%dd", length/day)
	case length >= time.Hour:
		return fmt.Sprintf("%dh", length/time.Hour)
	case length >= time.Minute:
		return fmt.Sprintf("%dm", length/time.Minute)
	}
	return fmt.Sprintf("%ds", max(0, length/time.Second))
}

func agentCellStyle(heading string, agent api.Agent) style {
	switch {
	case heading == "NAME":
		return strong
	case heading == "STATUS" && (agent.Status == api.StatusWaiting || agent.NoInbox || agent.Notice != ""), heading == "OWES" && len(agent.Owes) > 0, heading == "UNREAD" && agent.Unread > 0:
		return caution
	}
	return plain
}

// FreeRolesText follows AgentsText with the roles that nobody has, and how to take one.
func (th Theme) FreeRolesText(h host.Host, directory api.Agents, width int) string {
	if len(directory.FreeRoles) == 0 {
		return ""
	}
	var text Text
	for _, free := range directory.FreeRoles {
		state := "free"
		if free.Paused {
			state = "free, and paused"
		}
		text.add(0, span{}, span{plain, fmt.Sprintf("The role @%s (%s in %s) is %s.", free.Name, free.Kind, h.Short(free.Folder), state)})
	}
	Author{Host: h}.addProse(&text, 0, "Give a session a role with `relay rename NAME ROLE`, or by naming it so in its own tool.")
	return "\n" + strings.Join(th.render(text, width), "\n") + "\n"
}
