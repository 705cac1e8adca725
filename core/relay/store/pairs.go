package store

import (
	"slices"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
)

// Pairs returns the pairs that the person approved for good, oldest first.
func (s *Store) Pairs() ([]api.Pair, error) { return query(s, loadPairs) }

func loadPairs(tx *bolt.Tx) ([]api.Pair, error) {
	all, err := decodeAll[api.Pair](tx, pairs)
	return append([]api.Pair{}, all...), err // so that none is [] in JSON
}

// AddPair remembers a pair, unless it is known, and returns it with its id.
func (s *Store) AddPair(from, to api.Workplace) (pair api.Pair, err error) {
	known, err := s.Pairs()
	if err != nil {
		return pair, err
	}
	if at := slices.IndexFunc(known, func(p api.Pair) bool { return p.From == from && p.To == to }); at >= 0 {
		return known[at], nil
	}
	err = s.update(func(tx *bolt.Tx) error {
		id, err := pairs.in(tx).NextSequence()
		if err != nil {
			return err
		}
		pair = api.Pair{ID: id, From: from, To: to}
		return pairs.put(tx, idKey(id), pair)
	})
	return pair, err
}

// RemovePair forgets a pair, and returns what it was.
func (s *Store) RemovePair(id uint64) (pair api.Pair, err error) {
	err = s.update(func(tx *bolt.Tx) (err error) {
		if pair, err = decode[api.Pair](pairs.get(tx, idKey(id))); err != nil {
			return err
		}
		return pairs.in(tx).Delete(idKey(id))
	})
	return pair, err
}

// RemovePairsOf forgets the pairs that cross a link, so that no other machine inherits them with its name.
func (s *Store) RemovePairsOf(link string) error {
	all, err := s.Pairs()
	if err != nil {
		return err
	}
	crossing := slices.DeleteFunc(all, func(pair api.Pair) bool { return pair.From.Link != link && pair.To.Link != link })
	return updateEach(s, crossing, func(tx *bolt.Tx, pair api.Pair) error { return pairs.in(tx).Delete(idKey(pair.ID)) })
}
