package linker

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
)

// acceptMeanings are formats that take the sending machine, and then where the sessions are.
var acceptMeanings = map[api.Accept]string{
	api.AcceptHold:    "%s can prompt a session %s only with a message that a person approves (hold).",
	api.AcceptReplies: "%s can give one answer to each message from a session %s, and can report and ask back until it answers a question. Anything else waits for approval (replies).",
	api.AcceptAll:     "%s can prompt any session %s, with no approval (all).",
}

// terms say what each side will be able to do to the other.
func (l *Linker) terms(acceptThere api.Accept) []string {
	there := l.name + " decides for itself how far this machine can prompt its sessions."
	if meaning, known := acceptMeanings[acceptThere]; known {
		there = fmt.Sprintf(meaning, "This machine", "on "+l.name)
	}
	terms := []string{there, fmt.Sprintf(acceptMeanings[l.config.Accept], l.name, "here")}

	sessions := "every session here"
	if len(l.config.Share) > 0 {
		var folders []string
		for _, folder := range l.config.Share {
			folders = append(folders, l.host.Short(folder))
		}
		sessions = "only the sessions in " + strings.Join(folders, " and ")
	}
	terms = append(terms, fmt.Sprintf("%s can see %s, and can always write to the people here.", l.name, sessions))

	switch {
	case l.config.Via != nil:
		terms = append(terms, fmt.Sprintf("The relay here keeps `%s` running, and starts it again when it ends. No port is opened. "+
			"Its queues, its notes and a hard link to %s go in %s.", l.config.Via.Shell, link.HubName, l.host.Short(link.HubDir(l.folder))))
	case l.config.Server != nil:
		terms = append(terms, fmt.Sprintf("The relay here stays connected to %s, which can read no text and no names.", l.config.Server.Address()))
	}
	return terms
}

// widenings returns a note on each way in which the plan allows more than the link has so far.
func (l *Linker) widenings(formerThere, acceptThere api.Accept) (notes []string) {
	note := func(who string, before, after api.Accept) {
		if before != "" && link.Stricter(before, after) != after {
			notes = append(notes, fmt.Sprintf("This widens what %s accepts, from %s to %s.", who, before, after))
		}
	}
	note("this machine", l.stored.Accept, l.config.Accept)
	note(l.name, link.Stricter(formerThere), link.Stricter(acceptThere, api.AcceptAll))
	for _, folder := range l.config.Share {
		if !l.stored.Shares(folder) {
			notes = append(notes, fmt.Sprintf("This widens what %s can see, to the sessions in %s.", l.name, l.host.Short(folder)))
		}
	}
	return notes
}

// cautionsThere returns notes on what the person might not expect on the other machine.
func (l *Linker) cautionsThere(answer farAnswer, former api.Accept) (notes []string) {
	if answer.ReplacesEnd {
		notes = append(notes, fmt.Sprintf("On %s, this replaces the earlier link to this machine, which is called %s there. "+
			"Messages that wait for it will come here.", l.name, answer.Name))
	}
	if link.IsName(answer.OriginalsEnd) {
		notes = append(notes, fmt.Sprintf("The link was made in another home, or under another machine id, so its end on %s stays. "+
			"If nothing uses that any more, run `relay unlink %s` there.", l.name, answer.OriginalsEnd))
	}
	switch {
	case l.job.AcceptThere != "":
	case former == "" && l.isRepair():
		notes = append(notes, fmt.Sprintf("What %s accepted before is not known, so it now holds everything. --accept-there sets another level.", l.name))
	case former != "" && former != answer.Accept:
		notes = append(notes, fmt.Sprintf("This narrows what %s accepts, from %s to %s, which is the level on record here. --accept-there sets another.", l.name, former, answer.Accept))
	}
	return notes
}

// cautions returns notes on what the person might not expect.
func (l *Linker) cautions() (notes []string) {
	if l.stored.ID != "" && l.stored.ID != l.config.ID {
		notes = append(notes, fmt.Sprintf("This replaces the link called %s%s, with new keys. Messages that wait for it will cross the new one.", l.name, viaSuffix(l.stored)))
	}
	if l.config.Shell().LoggedIn() {
		notes = append(notes, fmt.Sprintf("ssh needed you to log in, so the link cannot come back by itself once that connection ends. "+
			"Run `relay link %s` then, or put your key in an agent with `ssh-add`.", l.name))
	}
	if server := l.config.Server; server != nil && l.config.PeerKey == "" && server.Address() != server.URL {
		notes = append(notes, "The invitation does not hold your login. Whoever joins gives their own, with --creds FILE or in --nats URL.")
	}
	return notes
}

// viaSuffix names a link's command in parentheses, or returns "" if it has none.
func viaSuffix(config link.Config) string {
	if config.Via == nil {
		return ""
	}
	return " (" + config.Via.Shell.String() + ")"
}
