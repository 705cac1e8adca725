package mail

import (
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

const (
	// taskLifetime is how long a person's message stays a session's task, unless they want its answer.
	taskLifetime = 24 * time.Hour
	// maxTaskDistance is how many later messages a session may have received.
	maxTaskDistance = 1000
)

// exemptAssigned exempts a session's message from approval for each recipient whom a person named in
// one of the session's current tasks. The person who wrote "ask @b" has already allowed that message.
func (o *Office) exemptAssigned(s *submission, awaited []uint64) error {
	tasks, err := o.currentTasks(s, awaited)
	s.Passes = map[string]store.Pass{}
	for _, task := range tasks {
		for _, name := range api.AddressesIn(task.Text) {
			named := o.namedIn(s.view, task, name)
			if _, isRecipient := s.Recipient(named.ID); isRecipient {
				s.Passes[named.ID] = store.Assigned
			}
		}
	}
	return err
}

// namedIn returns whom the author of a task meant by a name, even if that session has ended.
func (o *Office) namedIn(v roster.View, task store.Message, name string) roster.Agent {
	if task.Origin == nil {
		named, _ := v.Named(name)
		return named
	}
	// On the author's machine, a bare name is a session there, and a session here is NAME@LINK.
	bare, _, isLinked := strings.Cut(name, "@")
	if there, _ := v.Named(bare + "@" + task.Origin.Link); there.ID != "" && !isLinked {
		return there
	}
	if here, _ := v.Named(bare); o.Links.Shares(here, task.Origin.Link) { // or they could not write to it themselves
		return here
	}
	return roster.Agent{}
}

// currentTasks returns the people's messages that a session has read and is still working on. A
// task ends with the session's answer, and unless that answer is wanted, also with the next
// message from a person or after taskLifetime. A question back to the person ends nothing.
func (o *Office) currentTasks(s *submission, awaited []uint64) (tasks []store.Message, _ error) {
	received, err := o.Store.Received(s.sender.ID, maxTaskDistance)
	isLatest := true
	for _, d := range received {
		isWanted := d.Asked || d.Wanted || d.Reply == 0 && slices.Contains(awaited, d.ID)
		isFresh := time.Since(d.Sent).Abs() < taskLifetime && (isLatest || d.AskedBack)
		if !isWanted && !isFresh || d.Unread || d.IsWithheld() || d.Closed || !s.view.MayBePerson(d.From) {
			continue
		}
		task, err := o.Store.Message(d.ID)
		if err != nil {
			return nil, err
		}
		if task.Origin != nil && (!task.Origin.Trusted || !acceptsAll(o.Links, task.Origin.Link)) {
			continue
		}
		if d.Reply == 0 || d.AskedBack {
			tasks = append(tasks, task)
		}
		isLatest = isLatest && task.Purpose == api.PurposeAside
	}
	return tasks, err
}
