package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
)

// Erasing a message has two steps. Delete takes it out of the store, and in the same transaction
// notes under these keys of the bucket meta what still holds its bytes. Scrub then removes those
// bytes, and last of all the notes. So the next relay finishes what a kill has cut short.
const (
	scrubStoreKey   = "scrub"          // the store's own file has them in free pages
	scrubLinksKey   = "scrub-links"    // a link's queue may have a copy
	scrubFilePrefix = "scrub-file\x00" // then the name of an attachment's copy
)

// Pick returns those of some messages that Delete would delete now, and what they add up to.
// With onlyFinished it spares those that a recipient has yet to read or answer.
func (s *Store) Pick(ids IDSet, onlyFinished bool) (picked IDSet, total api.Cleaned, _ error) {
	total, err := inBatches(s.view, ids, onlyFinished, func(_ *bolt.Tx, m Message) error {
		picked.Add(m.ID)
		return nil
	})
	return picked, total, err
}

// Delete deletes messages, oldest first, and returns what they added up to. Call Scrub after it.
func (s *Store) Delete(ids IDSet, onlyFinished bool) (total api.Cleaned, _ error) {
	s.erasing.Lock()
	defer s.erasing.Unlock()
	for _, path := range SetAside(s.folder) { // first, while the store can still tell which records are these
		if err := s.blankCopies(path, ids); err != nil {
			return total, err
		}
	}
	return inBatches(s.update, ids, onlyFinished, func(tx *bolt.Tx, m Message) error {
		return errors.Join(s.deleteMessage(tx, m), putEntries(tx, s.scrubNotes(m)))
	})
}

// inBatches visits some messages, oldest first, with one transaction for each batch. It returns what
// the batches that succeeded add up to. With onlyFinished it spares the messages that a recipient has
// yet to read or answer.
func inBatches(transact func(func(*bolt.Tx) error) error, ids IDSet, onlyFinished bool, visit func(*bolt.Tx, Message) error) (total api.Cleaned, _ error) {
	for batch := range ids.batches(pruneBatch) {
		var visited api.Cleaned
		err := transact(func(tx *bolt.Tx) error {
			visited = api.Cleaned{}
			return eachStored(tx, batch, func(m Message) error {
				if onlyFinished && !isFinished(tx, m) {
					visited.Spared++
					return nil
				}
				visited.Add(m.cleaned())
				return visit(tx, m)
			})
		})
		if err != nil {
			return total, err
		}
		total.Add(visited)
	}
	return total, nil
}

func (m Message) cleaned() api.Cleaned {
	one := api.Cleaned{Messages: 1, Files: len(m.Files), Oldest: m.Sent, Newest: m.Sent}
	for _, link := range m.links() {
		one.Add(api.Cleaned{Linked: map[string]int{link: 1}})
	}
	return one
}

// links names the links that a message came over, or was sent over.
func (m Message) links() []string {
	all := []string{m.From.Link()}
	for _, to := range m.To {
		all = append(all, to.Link())
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(link string) bool { return link == "" })
}

func (s *Store) scrubNotes(m Message) []entry {
	notes := []entry{{meta, []byte(scrubStoreKey), []byte{}}}
	if len(m.links()) > 0 {
		notes = append(notes, entry{meta, []byte(scrubLinksKey), []byte{}})
	}
	for _, file := range m.Files {
		notes = append(notes, entry{meta, []byte(scrubFilePrefix + filepath.Base(s.Path(file))), []byte{}})
	}
	return notes
}

// Scrub removes the bytes of the messages that Delete has deleted, and does nothing if there are none.
// It calls elsewhere to do the same outside the store, and says whether any message had used a link.
func (s *Store) Scrub(elsewhere func(linked bool) error) error {
	s.erasing.Lock()
	defer s.erasing.Unlock()
	var isDue, linked bool
	err := s.view(func(tx *bolt.Tx) error {
		isDue, linked = meta.get(tx, []byte(scrubStoreKey)) != nil, meta.get(tx, []byte(scrubLinksKey)) != nil
		return nil
	})
	if err != nil || !isDue {
		return err
	}
	// One step that fails does not keep the others from removing what they can.
	if err := errors.Join(s.removeNotedFiles(), elsewhere(linked), s.rewrite()); err != nil {
		return err
	}
	err = s.update(func(tx *bolt.Tx) error {
		return deleteEntries(tx, []entry{{bucket: meta, key: []byte(scrubStoreKey)}, {bucket: meta, key: []byte(scrubLinksKey)}})
	})
	return errors.Join(err, s.addSummaries())
}

func (s *Store) removeNotedFiles() error {
	for {
		notes, err := query(s, func(tx *bolt.Tx) (notes []entry, _ error) {
			for key := range meta.each(tx, scrubFilePrefix, nil) {
				if notes = append(notes, entry{bucket: meta, key: bytes.Clone(key)}); len(notes) == pruneBatch {
					break
				}
			}
			return notes, nil
		})
		if err != nil || len(notes) == 0 {
			return err
		}
		for _, note := range notes {
			if err := os.Remove(filepath.Join(s.folder.Attachments(), string(note.key[len(scrubFilePrefix):]))); err != nil && !disk.IsAbsent(err) {
				return err
			}
		}
		if err := disk.SyncFolder(s.folder.Attachments()); err != nil && !disk.IsAbsent(err) {
			return err
		}
		if err := s.update(func(tx *bolt.Tx) error { return deleteEntries(tx, notes) }); err != nil {
			return err
		}
	}
}
