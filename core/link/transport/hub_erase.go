package transport

import "os"

// Erase stops the hub and deletes its data. Deleting one message from a stream would not do, since the
// server leaves the bytes of a consumed message in its files. The next Connect starts the hub again.
func (h *Hub) Erase() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running != nil {
		h.stop(h.running)
	}
	return os.RemoveAll(h.Dir)
}
