package store

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

// conversation sends messages that are read at once. Every agent but alice is a session.
type conversation struct {
	*testing.T
	*Store
}

func (c conversation) say(from, to string, m Message) uint64 {
	m.From, m.To, m.Sent = Identity{ID: from}, []Recipient{{Identity: Identity{ID: to}}}, time.Now()
	if to != "alice" {
		m.To[0].Ref = NewID()
	}
	testkit.Must(c, c.Add(&m))
	testkit.Must(c, c.MarkRead(to, m.ID))
	return m.ID
}

func (c conversation) follows(want ...uint64) {
	c.Helper()
	got, err := c.Following(want[0])
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		c.Error(err, diff)
	}
}

func TestATaskIsFollowedAcrossSessions(t *testing.T) {
	c := conversation{t, opened(t, nil)}
	task := c.say("alice", "lead", Message{Ask: true})
	aside := c.say("alice", "lead", Message{Purpose: api.PurposeAside})
	help := c.say("lead", "worker", Message{Ask: true})
	other := c.say("alice", "docs", Message{})
	otherHelp := c.say("docs", "web", Message{})
	c.say("lead", "docs", Message{Label: "ci", Purpose: api.PurposeAside})
	report := c.say("worker", "lead", Message{Purpose: api.PurposeProgress})
	helped := c.say("worker", "lead", Message{})
	answer := c.say("lead", "alice", Message{ReplyTo: task})
	c.say("lead", "web", Message{}) // the task is over
	more := c.say("alice", "lead", Message{ReplyTo: answer})

	c.follows(task, help, report, helped, answer, more)
	c.follows(help, report, helped)
	c.follows(other, otherHelp)
	c.follows(aside)

	erase(t, c.Store, setOf(help), false)
	c.follows(task, report, helped, answer, more)
}

func TestAMigrationFindsTheRepliesOfOlderMessages(t *testing.T) {
	c := conversation{t, opened(t, nil)}
	question := c.say("alice", "lead", Message{Ask: true})
	unnamed := c.say("lead", "alice", Message{})
	named := c.say("lead", "alice", Message{ReplyTo: question})
	testkit.Must(t, c.update(func(tx *bolt.Tx) error {
		testkit.Must(t, received.in(tx).SetSequence(named))
		return tx.DeleteBucket([]byte(causes))
	}))
	testkit.Must(t, c.migrate())
	c.follows(question, unnamed, named)
}
