package mail

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// pollTimeout stays under the five minutes after which a plugin's fetch gives up.
const pollTimeout = 4 * time.Minute

// PluginPointer is a pointer that a plugin is to hand over.
type PluginPointer struct {
	Session string `json:"session"` // the tool's own id
	Ref     string `json:"ref"`
	Text    string `json:"text"`
}

// AwaitPointers returns once there are pointers for a plugin's sessions. They stay queued until ConfirmHandOver,
// so an answer that goes astray loses nothing. It returns none after pollTimeout, and at once if no
// session is open.
func (d *Deliverer) AwaitPointers(ctx context.Context, v roster.View, sessions []roster.Agent) ([]PluginPointer, error) {
	open := slices.DeleteFunc(slices.Clone(sessions), func(agent roster.Agent) bool { return !agent.Live })
	listener := d.Store.Events.Listen(func(e store.Event) bool {
		return (e.Kind == store.Queued || e.Kind == store.AgentChanged) && slices.ContainsFunc(open, func(agent roster.Agent) bool { return agent.ID == e.Agent })
	})
	defer listener.Close()
	ctx, stop := context.WithTimeout(ctx, pollTimeout)
	defer stop()
	for {
		found := []PluginPointer{}
		for _, session := range open {
			queued, err := d.due(v, session, false)
			if err != nil {
				return nil, err
			}
			for i, text := range pointers(v, session, queued) {
				to, _ := queued[i].Recipient(session.ID)
				found = append(found, PluginPointer{session.Session, to.Ref, text})
			}
		}
		if len(found) > 0 || len(open) == 0 || !listener.Wait(ctx, 0) {
			return found, nil
		}
	}
}

// ConfirmHandOver marks pointers as handed over on a plugin's report, but only for that plugin's own sessions.
func (d *Deliverer) ConfirmHandOver(sessions []roster.Agent, refs []string) error {
	for _, ref := range refs {
		message, err := d.Store.ByRef(ref)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		for _, session := range sessions {
			if to, ok := message.Recipient(session.ID); ok && to.Ref == ref {
				d.markHanded(session.ID, message.ID)
			}
		}
	}
	return nil
}
