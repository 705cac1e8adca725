package api

import (
	"strings"

	"agentrelay.invalid/relay/core/sys/git"
)

// The group addresses. Groups.Expand is the only code that turns them into sessions.
const (
	// Everyone stands for every session.
	Everyone = "@all"
	// Repository stands for every session of the sender's repository, unless someone has that name.
	Repository = "@repo"
)

// IsGroup reports whether an address may stand for several agents.
func IsGroup(to string) bool {
	return strings.Contains(to, ",") || strings.EqualFold(to, Everyone) || strings.EqualFold(to, Repository)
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
type GroupSession struct{ ID, Name, Folder string }

// Target is one address after expansion.
type Target struct {
	Address string // as it was typed, or the name of a session of a group
	ID      string // set only for a session of a group, and only if its GroupSession has one
}

// Expand replaces each group among some addresses with its sessions. It keeps the order and any
// duplicates, and reports whether there was a group, even an empty one.
func (g Groups) Expand(addresses []string) (targets []Target, hasGroup bool) {
	for _, typed := range addresses {
		isAll := g.AllowAll && strings.EqualFold(typed, Everyone)
		isRepo := !g.RepoIsName && strings.EqualFold(typed, Repository)
		if !isAll && !isRepo {
			targets = append(targets, Target{Address: typed})
			continue
		}
		hasGroup = true
		for _, session := range g.Sessions {
			if isAll || git.SameRepository(g.Folder, session.Folder) {
				targets = append(targets, Target{session.Name, session.ID})
			}
		}
	}
	return targets, hasGroup
}
