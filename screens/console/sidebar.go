package console

import (
	"maps"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
)

// allTraffic is the name of the conversation that shows every message.
const allTraffic = ""

// sidebar is the list of conversations. Each is known by a name or a #channel.
type sidebar struct {
	you      string
	agents   []api.Agent
	channels map[string]bool
	unread   map[uint64]api.Message // the messages to you that are known to be unread, without their texts
	held     []uint64               // the messages that wait for approval, oldest first
	selected string
}

// update applies an event. It reports whether an agent has been renamed, which puts the names on
// screen out of date.
func (s *sidebar) update(event api.Event) (renamed bool) {
	if event.Roster != nil {
		renamed = s.setRoster(*event.Roster)
	}
	s.trackMessages(event.Messages)
	for id, summary := range event.Changed {
		if summary.ByRecipient[s.you] != api.Unread {
			delete(s.unread, id)
		}
	}
	return renamed
}

func (s *sidebar) setRoster(roster api.Roster) (renamed bool) {
	before := s.agents
	s.you = roster.You
	s.held = slices.Clone(roster.Held)
	s.agents = oneForEachName(roster.Agents)
	for i, agent := range s.agents {
		s.agents[i].Self = agent.Name == s.you
	}
	s.selected = s.mainName(s.selected)
	return slices.ContainsFunc(before, func(old api.Agent) bool { return s.mainName(old.Name) != old.Name })
}

// oneForEachName prefers a running session to an ended one that is listed because it owes an answer.
func oneForEachName(agents []api.Agent) (kept []api.Agent) {
	for _, agent := range agents {
		at := slices.IndexFunc(kept, func(other api.Agent) bool { return other.Name == agent.Name })
		if at < 0 {
			kept = append(kept, agent)
		} else if kept[at].Status == api.StatusEnded {
			kept[at] = agent
		}
	}
	return kept
}

// trackMessages remembers the channels that messages are in, and which of the messages you have yet to
// read.
func (s *sidebar) trackMessages(entries []api.LoggedMessage) {
	for _, entry := range entries {
		if entry.Channel != "" {
			s.channels["#"+entry.Channel] = true
		}
		if entry.ByRecipient[s.you] == api.Unread {
			s.unread[entry.ID] = api.Message{ID: entry.ID, From: entry.From, Channel: entry.Channel}
		} else {
			delete(s.unread, entry.ID)
		}
	}
}

// takeUnread removes and returns the unread messages whose ids pass a test.
func (s *sidebar) takeUnread(seen func(id uint64) bool) (taken []api.Message) {
	for _, id := range slices.Sorted(maps.Keys(s.unread)) {
		if seen(id) {
			taken = append(taken, s.unread[id])
			delete(s.unread, id)
		}
	}
	return taken
}

// unreadIn counts the unread messages that you have in a conversation.
func (s *sidebar) unreadIn(with string) (count int) {
	for _, message := range s.unread {
		if with == message.From || with == "#"+message.Channel {
			count++
		}
	}
	return count
}

// unreadTotal counts your unread messages in every conversation.
func (s *sidebar) unreadTotal() int {
	self, _ := s.agent(s.you)
	return max(self.Unread, len(s.unread))
}

// waiting returns the sessions that need you, the one that has waited longest first.
func (s *sidebar) waiting() []api.Agent {
	waiting := slices.DeleteFunc(slices.Clone(s.agents), func(agent api.Agent) bool { return !needsYou(agent) })
	slices.SortStableFunc(waiting, func(a, b api.Agent) int { return a.WaitingSince.Compare(b.WaitingSince) })
	return waiting
}

// mainName returns the name that an alias stands for.
func (s *sidebar) mainName(name string) string {
	_, isMain := s.agent(name)
	for _, agent := range s.agents {
		if !isMain && slices.Contains(agent.Aliases, name) {
			return agent.Name
		}
	}
	return name
}

func (s *sidebar) agent(name string) (api.Agent, bool) {
	at := slices.IndexFunc(s.agents, func(agent api.Agent) bool { return agent.Name == name })
	if at < 0 {
		return api.Agent{}, false
	}
	return s.agents[at], true
}

// isSession reports whether a conversation is with a session. A name that has left the roster counts
// as a session, because people never leave it.
func (s *sidebar) isSession(name string) bool {
	agent, _ := s.agent(name)
	return name != allTraffic && name != api.NoticeSender && !isChannel(name) && agent.Kind != api.Person
}

// section is a heading and the conversations under it.
type section struct {
	title string
	names []string
}

// sections groups the conversations for display. A session that has ended stays listed for as long as
// it is selected or you have an unread message from it.
func (s *sidebar) sections() []section {
	var sessions, people []string
	linked := map[string][]string{}
	for _, agent := range s.agents {
		switch {
		case agent.Link != "":
			linked[agent.Link] = append(linked[agent.Link], agent.Name)
		case agent.Kind != api.Person:
			sessions = append(sessions, agent.Name)
		case !agent.Self || agent.Name == s.selected:
			people = append(people, agent.Name)
		}
	}
	others := map[string]bool{s.selected: true}
	for _, message := range s.unread {
		others[message.From] = true
	}
	maps.Copy(others, s.channels)
	var ended, channels []string
	top := []string{allTraffic}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if _, listed := s.agent(name); isChannel(name) {
			channels = append(channels, name)
		} else if name == api.NoticeSender {
			top = append(top, name)
		} else if !listed && name != allTraffic {
			ended = append(ended, name)
		}
	}
	all := []section{{"", top}, {"Sessions", append(sessions, ended...)}, {"People", people}}
	for _, link := range slices.Sorted(maps.Keys(linked)) {
		all = append(all, section{"On " + link, linked[link]})
	}
	return append(all, section{"Channels", channels})
}

// neighbour returns the conversation after (+1) or before (-1) the selected one, and wraps around at
// the ends.
func (s *sidebar) neighbour(step int) string {
	var all []string
	for _, section := range s.sections() {
		all = append(all, section.names...)
	}
	return all[(slices.Index(all, s.selected)+step+len(all))%len(all)]
}

// addresses lists what a message may begin with in all traffic.
func (s *sidebar) addresses() []string {
	var all []string
	for _, agent := range s.agents {
		if !agent.Self && agent.Status != api.StatusEnded {
			all = append(all, "@"+agent.Name)
		}
	}
	return slices.Concat(all, []string{api.Everyone, api.Repository}, slices.Sorted(maps.Keys(s.channels)))
}

func isChannel(name string) bool { return strings.HasPrefix(name, "#") }
