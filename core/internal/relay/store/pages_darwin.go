package store

import bolt "go.etcd.io/bbolt"

// releasePages has nothing to do: macOS does not count a mapped file's clean pages as a process's memory.
func releasePages(*bolt.Tx) {}
