package store

import (
	bolt "go.etcd.io/bbolt"
)

// Setting returns what a setting was set to, or "".
func (s *Store) Setting(key string) (string, error) {
	return view(s, func(tx *bolt.Tx) (string, error) { return string(settings.get(tx, []byte(key))), nil })
}

// SetSetting stores a value. An empty one stands for the default.
func (s *Store) SetSetting(key, value string) error {
	return s.Update(func(tx *bolt.Tx) error { return settings.in(tx).Put([]byte(key), []byte(value)) })
}
