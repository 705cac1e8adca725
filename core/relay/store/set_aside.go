package store

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// asideInfix is part of the name that a repair gives to a damaged store, such as messages.db.damaged-1.
const asideInfix = ".damaged-"

// AsidePath returns a free name for a damaged store.
func AsidePath(folder host.Folder) string {
	for n := 1; ; n++ {
		path := fmt.Sprint(folder.Messages(), asideInfix, n)
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// SetAside lists the damaged stores that were moved to an AsidePath.
func SetAside(folder host.Folder) (paths []string) {
	for _, path := range disk.List(string(folder)) {
		number, isAside := strings.CutPrefix(path, folder.Messages()+asideInfix)
		if _, err := strconv.ParseUint(number, 10, 32); isAside && err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// lastSetAside returns the time of the last write to any store that was set aside.
func lastSetAside(folder host.Folder) (last time.Time) {
	for _, path := range SetAside(folder) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
