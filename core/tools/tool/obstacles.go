package tool

import (
	"fmt"
	"slices"
)

// Outdated is the obstacle of a session whose tool is older than the least version that works.
func Outdated(title, version, least string) Obstacle {
	return Obstacle{
		Cause: fmt.Sprintf("it runs %s %s, which is too old to take messages", title, version),
		Hint:  fmt.Sprintf("Update it to %s or later, then restart the session.", least),
	}
}

// IsOlder compares versions such as 2.1.220. One that cannot be read is not older.
func IsOlder(version, than string) bool {
	var a, b [3]int
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &a[0], &a[1], &a[2]); err != nil {
		return false
	}
	_, err := fmt.Sscanf(than, "%d.%d.%d", &b[0], &b[1], &b[2])
	return err == nil && slices.Compare(a[:], b[:]) < 0
}
