package grant

import (
	"net/url"
	"strings"
)

// How the path of each granted POST begins. A rule ends in a * straight after one of these.
const (
	sendPrefix    = "/send?"
	connectPrefix = "/connect/send?"
	fetchPrefix   = "/attachments/fetch?file_id="
)

// SendPath is the path that sends a message. The query is given as name, value, name, value.
func SendPath(query ...string) string { return sendPrefix + encodeQuery(query) }

// ConnectPath is the path that replies in a Relay Connect room.
func ConnectPath(to string) string { return connectPrefix + encodeQuery([]string{"to", to}) }

// FetchPath is the path that fetches an attachment.
func FetchPath(fileID string) string { return fetchPrefix + escape(fileID) }

func encodeQuery(query []string) string {
	var pairs []string
	for i := 0; i+1 < len(query); i += 2 {
		pairs = append(pairs, query[i]+"="+escape(query[i+1]))
	}
	return strings.Join(pairs, "&")
}

// escape leaves @ and commas readable, which a query allows and addresses hold.
func escape(value string) string {
	return strings.NewReplacer("%40", "@", "%2C", ",").Replace(url.QueryEscape(value))
}
