package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/printable"
)

// `ufw limit ssh` rejects the sixth connection in 30 s from one address, and counts those that it rejects.
// So that the person can always log in themselves, relay makes at most maxLogins to one host in that time.
const (
	maxLogins = 4
	// loginWindow has two seconds to spare, since the server sees each login a little after it is counted here.
	loginWindow   = 32 * time.Second
	maxLoginsFile = 1 << 20
)

// Logins counts the recent logins to each host: those of this process, and those that others have
// saved in a file. It writes nothing until StartSaving is called.
type Logins struct {
	path string

	mu       sync.Mutex
	recent   map[string]login // by a random id, so that one that is read back counts once
	isSaving bool
}

type login struct {
	Host string    `json:"host"` // a digest, as a command may hold a secret
	Time time.Time `json:"time"`
}

// NewLogins returns a count that includes the logins in a file, which need not exist.
func NewLogins(path string) *Logins { return &Logins{path: path, recent: map[string]login{}} }

// StartSaving adds the logins so far to the file, and each later one as it is made.
func (l *Logins) StartSaving() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isSaving = true
	if len(l.recent) > 0 {
		l.load()
		l.save()
	}
}

// count records a login to a host, or returns how long that must wait.
func (l *Logins) count(host string) (wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.load()
	next := login{Host: disk.Digest([]byte(host)), Time: time.Now()}
	var earlier []time.Time
	for _, one := range l.recent {
		if one.Host == next.Host {
			earlier = append(earlier, one.Time)
		}
	}
	if len(earlier) >= maxLogins {
		return max(time.Millisecond, loginWindow-time.Since(slices.MinFunc(earlier, time.Time.Compare)))
	}
	l.recent[rand.Text()] = next
	if l.isSaving {
		l.save()
	}
	return 0
}

// load adds the file's logins, and drops those outside the window. A login is in the future if the clock has been set back.
func (l *Logins) load() {
	var saved map[string]login
	if data, err := disk.ReadFile(l.path, maxLoginsFile); err == nil && json.Unmarshal(data, &saved) == nil {
		maps.Copy(l.recent, saved)
	}
	maps.DeleteFunc(l.recent, func(_ string, one login) bool { return time.Since(one.Time).Abs() >= loginWindow })
}

// save ignores failures, since this process still keeps the bound by itself. It makes only the
// file's own folder, so that it never brings back one that an unlink or an uninstall has removed.
func (l *Logins) save() {
	data, _ := json.Marshal(l.recent)
	_ = os.Mkdir(filepath.Dir(l.path), 0o700)
	_ = txn.WriteUnsynced(l.path, fmt.Sprint(txn.Temp(l.path), os.Getpid()), data) // a command and the relay may save at once
}

// awaitTurn waits until one more login is within the bound, and counts it.
func (s Shell) awaitTurn(ctx context.Context) error {
	for ctx.Err() == nil {
		wait := s.Logins.count(cmp.Or(s.Via, HostIn(s.Host)))
		if wait == 0 {
			return nil
		}
		if terminal, err := openTerminal(); err == nil {
			fmt.Fprintf(terminal, "Waiting %d s before `%s`, as servers lock out those who log in too often.\n", wait/time.Second+1, printable.Line(s.String()))
			terminal.Close()
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
	return ctx.Err()
}
