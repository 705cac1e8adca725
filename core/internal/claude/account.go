package claude

import (
	"bytes"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
)

const (
	accountKey   = `"oauthAccount"`
	accountSize  = 16 << 10  // room for the account's few fields
	searchWindow = 128 << 10 // bounds the memory: .claude.json can reach tens of megabytes
	searchLimit  = 512 << 20
)

// accountEmail returns the address that a .claude.json is logged in with, or "".
func accountEmail(path string) string {
	file, info, err := disk.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	// Windows overlap, so an account that one cuts short is whole in the next.
	window := make([]byte, min(info.Size(), searchWindow+accountSize))
	for offset := int64(0); offset < min(info.Size(), searchLimit); offset += searchWindow {
		n, _ := file.ReadAt(window, offset)
		if at := bytes.Index(window[:n], []byte(accountKey)); at >= 0 {
			account := "{" + string(window[at:min(n, at+accountSize)])
			if email := gjson.Get(account, "oauthAccount.emailAddress").Str; email != "" {
				return email
			}
		}
	}
	return ""
}
