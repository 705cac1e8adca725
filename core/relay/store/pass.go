package store

import (
	bolt "go.etcd.io/bbolt"
)

// maxMapped is how many bytes a pass reads before it gives their memory back.
const maxMapped = 8 << 20

// pass keeps a read of much of the file from holding all of it in memory.
type pass struct {
	tx     *bolt.Tx
	mapped int
}

// count notes that an entry has been read.
func (p *pass) count(key, value []byte) {
	const overhead = 16 // what bbolt keeps beside each entry
	p.mapped += overhead + len(key) + len(value)
	if p.mapped > maxMapped {
		ReleasePages(p.tx)
		p.mapped = 0
	}
}
