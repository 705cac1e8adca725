package host

import (
	"cmp"
	"fmt"
	"os/user"
	"strconv"
)

// UserName returns the name of the person's account.
func (h Host) UserName() string {
	if name := cmp.Or(h.Getenv("USER"), h.Getenv("LOGNAME")); name != "" {
		return name
	}
	if account, err := user.LookupId(strconv.Itoa(h.UID)); err == nil {
		return account.Username
	}
	return fmt.Sprintf("user-%d", h.UID)
}
