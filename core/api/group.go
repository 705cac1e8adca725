package api

import (
	"strings"

	"agentrelay.invalid/relay/core/sys/git"
)

// The group addresses. Groups.Expand is the only code that turns them into sessions.
const (
	// Everyone stands for every session of this machine, and with @LINK after it, of that one.
	Everyone = "@all"
	// Repository stands for every session of the sender's repository, unless someone has that name.
	Repository = "@repo"
)

// IsGroup reports whether an address may stand for several agents.
func IsGroup(to string) bool {
	_, isAll := everyoneOn(to)
	return strings.Contains(to, ",") || isAll || strings.EqualFold(to, Repository)
}

// everyoneOn reports whether an address is @all or @all@LINK, and returns the link, if any.
func everyoneOn(typed string) (link string, isAll bool) {
	link, isLinked := strings.CutPrefix(strings.ToLower(typed), Everyone+"@")
	if isLinked {
		return link, link != ""
	}
	return "", strings.EqualFold(typed, Everyone)
}

// Groups says which sessions the group addresses, @all and @repo, stand for in one request. A
// person's send, a session's send and a pause differ only in what they put here.
type Groups struct {
	Sessions   []GroupSession // those that a group may include
	Folder     string         // @repo is the sessions in this folder's repository
	AllowAll   bool           // otherwise @all is treated as a name, which nobody has
	RepoIsName bool           // an agent is called "repo", and the name wins over the group
}

// GroupSession is a session that a group may include.
type GroupSession struct{ ID, Name, Folder, Link string }

// Target is one address after expansion.
type Target struct {
	Address string // as it was typed, or the name of a session of a group
	ID      string // set only for a session of a group, and only if its GroupSession has one
}

// Expand replaces each group among some addresses with its sessions. It keeps the order and any
// duplicates, and reports whether there was a group, even an empty one.
func (g Groups) Expand(addresses []string) (targets []Target, hasGroup bool) {
	for _, typed := range addresses {
		link, isAll := everyoneOn(typed)
		isAll = isAll && g.AllowAll
		isRepo := !g.RepoIsName && strings.EqualFold(typed, Repository)
		if !isAll && !isRepo {
			targets = append(targets, Target{Address: typed})
			continue
		}
		hasGroup = true
		for _, session := range g.Sessions {
			if session.Link == link && (isAll || git.SameRepository(g.Folder, session.Folder)) {
				targets = append(targets, Target{session.Name, session.ID})
			}
		}
	}
	return targets, hasGroup
}
