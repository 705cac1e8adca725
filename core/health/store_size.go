package health

import (
	"fmt"
	"os"

	"agentrelay.invalid/relay/core/relay/store"
)

const gigabyte = 1_000_000_000

// checkSize tells of a large store, as no message is deleted unless the person asks.
func (e *exam) checkSize() {
	paths, _ := store.Paths(e.folder) // checkFiles names a folder that cannot be read
	var size int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	if size > gigabyte {
		e.Findings.Warn("folder-large", string(e.folder), fmt.Sprintf("Messages and attachments take %.1f GB.", float64(size)/gigabyte),
			"To have older ones deleted once they are read and answered, run `relay config set keep 30d`, or give fewer days.")
	}
}
