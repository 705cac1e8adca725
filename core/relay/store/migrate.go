package store

import (
	"errors"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// heldApart is where earlier releases kept a link's held messages: id → Message. Each had taken
// an id that no message in the log has.
const heldApart bucket = "held"

// moveHeldIntoLog makes each of those an ordinary message with a hold, under the id that it had.
func (s *Store) moveHeldIntoLog() error {
	if exists, err := view(s, func(tx *bolt.Tx) (bool, error) { return heldApart.in(tx) != nil, nil }); !exists {
		return err
	}
	return s.Update(func(tx *bolt.Tx) error {
		for key, data := range heldApart.each(tx, "", nil) {
			m, err := decode[Message](data)
			if err != nil {
				return err
			}
			m.ID = idOf(key)
			m.Chain = 0
			m.To[0].Ref = NewID()
			err = errors.Join(
				messages.put(tx, idKey(m.ID), m), putEntries(tx, m.entries()), summaries.in(tx).Delete(idKey(m.ID/blockSize)),
				putHold(tx, listKey(m.To[0].ID, m.ID), Hold{ByLink: true}), settle(tx, *m.Origin, Incoming{Message: m.ID}),
				received.in(tx).SetSequence(max(m.ID, received.in(tx).Sequence())))
			if err != nil {
				return err
			}
		}
		return tx.DeleteBucket([]byte(heldApart))
	})
}

// stillHeldApart lists those messages in a store that is only inspected, and so is not migrated.
func stillHeldApart(tx *bolt.Tx) (list []api.HeldMessage) {
	for key, data := range heldApart.each(tx, "", nil) {
		if m, err := envelope(data); err == nil {
			list = append(list, api.HeldMessage{ID: idOf(key), Link: m.From.Link(), From: m.From.Name, Reason: Hold{ByLink: true}.reason(m, "")})
		}
	}
	return list
}
