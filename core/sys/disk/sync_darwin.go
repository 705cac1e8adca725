package disk

import "os"

// startWriteback does nothing, since macOS has no call that starts a write without waiting for it.
func startWriteback(*os.File) {}
