package screens

import (
	"cmp"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
)

// LinksText lists the linked machines, why any is down, and the messages that wait for approval.
func (th Theme) LinksText(h host.Host, all api.Links) string {
	a := Author{Host: h}
	if len(all.Links) == 0 {
		return core.AsTyped(h, "No machine is linked. `relay link HOST` links one over ssh.\n")
	}
	var heading []span
	for _, title := range []string{"NAME", "STATE", "ACCEPTS HERE", "THERE", "WAITING", "AGENTS"} {
		heading = append(heading, span{faint, title})
	}
	cells := [][]span{heading}
	var below Text
	for _, link := range all.Links {
		state := span{good, string(link.State)}
		if link.Cause != "" {
			state.style = caution
			below.gap()
			a.causeAndHint(&below, 0, markCaution, link.Name+": "+link.Cause, link.Hint)
		}
		if len(link.Share) > 0 {
			below.gap()
			below.bullet(link.Name + " sees only the sessions in " + strings.Join(link.Share, " and ") + ".")
		}
		cells = append(cells, []span{
			{strong, link.Name},
			state,
			{plain, string(link.Accept)},
			{plain, cmp.Or(string(link.AcceptThere), "-")},
			{plain, strconv.Itoa(link.Waiting)},
			{plain, cmp.Or(strings.Join(link.Agents, ", "), "-")},
		})
	}
	rows, _ := th.table(cells)
	parts := []string{strings.Join(rows, "\n") + "\n"}
	if len(below) > 0 {
		parts = append(parts, strings.Join(th.render(below, 0), "\n")+"\n")
	}
	for _, held := range all.Held {
		parts = append(parts, HeldText(h, held))
	}
	return strings.Join(parts, "\n")
}
