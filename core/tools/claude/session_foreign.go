package claude

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/sys/proc"
)

// foreignSessionTimeout is how long after its last change a session file is trusted when its process is in
// another container or machine, and so cannot be checked.
const foreignSessionTimeout = 24 * time.Hour

// ownDomain returns this machine's id and this process's pid namespace. Either may be empty.
var ownDomain = sync.OnceValues(func() (machine, namespace string) {
	id, _ := os.ReadFile("/etc/machine-id")
	return strings.TrimSpace(string(id)), proc.Namespace()
})

// isForeign reports whether a session file's pid belongs to another container or machine. On Linux a
// pidDomain is "linux:<machine id>:pid:[<namespace>]". No other system's spelling is known.
func isForeign(pidDomain string) bool {
	domain, fromLinux := strings.CutPrefix(pidDomain, "linux:")
	if pidDomain == "" || !fromLinux || runtime.GOOS != "linux" {
		return pidDomain != "" && fromLinux != (runtime.GOOS == "linux")
	}
	machine, namespace := ownDomain()
	return !strings.HasPrefix(domain, machine) || !strings.HasSuffix(domain, namespace)
}

// showsSignsOfLife stands in for a check of the process, since a killed session leaves its
// session file behind.
func (s session) showsSignsOfLife() bool {
	return time.Since(s.Written) < foreignSessionTimeout || s.hasSocket()
}
