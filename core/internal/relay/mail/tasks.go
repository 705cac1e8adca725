package mail

import (
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/address"
	"agentrelay.invalid/relay/core/internal/relay/store"
)

// taskLength is how long a person's message stays a session's task, unless they wait for its answer.
const taskLength = 24 * time.Hour

// passAssigned gives a session's message a pass to each recipient whom a person named in one of
// the session's current tasks.
func (o *Office) passAssigned(e *envelope, awaited []uint64) error {
	tasks, err := o.currentTasks(e, awaited)
	e.Passes = map[string]store.Pass{}
	for _, task := range tasks {
		for _, name := range address.Addresses(task.Text) {
			named, _ := e.view.Named(name) // one that has ended still counts, for --later
			_, isRecipient := e.Recipient(named.ID)
			// A person on another machine cannot open a way to a session that they could not write to.
			if isRecipient && (task.Origin == nil || named.Link() == task.Origin.Link || o.Shares(named, task.Origin.Link)) {
				e.Passes[named.ID] = store.Assigned
			}
		}
	}
	return err
}

// currentTasks returns the people's messages that a session has read and is still working on. A
// task ends with the session's answer, and unless that answer is wanted, also with the next
// message from a person or after taskLength. A question back to the person ends nothing.
func (o *Office) currentTasks(e *envelope, awaited []uint64) (tasks []store.Message, _ error) {
	recent, err := o.Store.Recent(e.sender.ID, time.Time{})
	isLatest := true
	for _, delivery := range recent {
		if delivery.Unread || delivery.IsWithheld() || !e.view.MayBePerson(delivery.From) {
			continue
		}
		task, err := o.Store.Message(delivery.ID)
		if err != nil {
			return nil, err
		}
		if task.Origin != nil && !task.Origin.Trusted {
			continue
		}
		isWanted := delivery.Wanted || delivery.Reply == 0 && (task.Ask || slices.Contains(awaited, task.ID))
		isCurrent := time.Since(task.Sent).Abs() < taskLength && (delivery.AskedBack || isLatest && delivery.Reply == 0)
		if isWanted || isCurrent {
			tasks = append(tasks, task)
		}
		isLatest = isLatest && task.Role == store.Aside
	}
	return tasks, err
}
