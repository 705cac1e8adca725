package store

import (
	"bytes"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A message that is deleted before another machine has confirmed its cancel leaves its ref as the value
// in the bucket cancels. Otherwise that machine would go on to deliver it.

func keepCancel(tx *bolt.Tx, to Recipient, id uint64) error {
	if cancels.get(tx, listKey(to.ID, id)) == nil {
		return nil
	}
	return cancels.in(tx).Put(listKey(to.ID, id), []byte(to.Ref))
}

// CancellingDeleted is Cancelling for the messages that have been deleted, and returns their refs.
func (s *Store) CancellingDeleted(link string) ([]string, error) {
	return query(s, func(tx *bolt.Tx) (refs []string, _ error) {
		for _, ref := range cancels.each(tx, LinkedID(link, ""), nil) {
			if len(ref) > 0 {
				refs = append(refs, string(ref))
			}
		}
		return refs, nil
	})
}

// ConfirmDeletedCancels is ConfirmCancels for the messages that have been deleted.
func (s *Store) ConfirmDeletedCancels(link string, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	settled, err := query(s, func(tx *bolt.Tx) (keys [][]byte, _ error) {
		for key, ref := range cancels.each(tx, LinkedID(link, ""), nil) {
			if slices.Contains(refs, string(ref)) {
				keys = append(keys, bytes.Clone(key))
			}
		}
		return keys, nil
	})
	if err != nil {
		return err
	}
	return updateEach(s, settled, func(tx *bolt.Tx, key []byte) error {
		s.publish(tx, Advanced, ownerOf(key), idOf(key))
		return cancels.in(tx).Delete(key)
	})
}
