package claude

import (
	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
)

const (
	accountSize = 16 << 10 // room for the account's few fields
	searchLimit = 512 << 20
)

// accountEmail returns the address that a .claude.json is logged in with, or "". Real ones
// reach tens of megabytes, so only the account is parsed.
func accountEmail(path string) string {
	account := disk.Search(path, `"oauthAccount"`, accountSize, searchLimit)
	return gjson.Get("{"+string(account), "oauthAccount.emailAddress").Str
}
