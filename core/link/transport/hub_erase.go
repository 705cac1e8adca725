package transport

import (
	"os"
	"path/filepath"
)

// Erase stops the hub and deletes its streams, but not what else is kept in its folder. Deleting one message from a stream would not do, since the
// server leaves the bytes of a consumed message in its files. The next Connect starts the hub again.
func (h *Hub) Erase() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running != nil {
		h.stop(h.running)
	}
	return os.RemoveAll(filepath.Join(h.Dir, "jetstream"))
}
