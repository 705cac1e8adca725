package link

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestNoLoginLeavesTheConfig(t *testing.T) {
	for _, c := range []struct {
		url, address string
		isClear      bool
	}{
		{"tls://a:4222,b:4222", "tls://a:4222,b:4222", true},
		{"tls://s3cret:s3cret@a:4222", "tls://a:4222", true},
		{"s3cret@a", "a", true},
		{"NATS://me:s3cret@s3cret@a, wss://s3cret@b/path", "NATS://a, wss://b/path", true},
		{"nats://me:s3cret%2Cx@a", "nats://a", true},
		{"nats://s3cret,x@a", "nats://a", false},
		{"nats://s3cret:12,x@a", "nats://a", false},
		{"nats://s3cret:12/x@a", "nats://a", false},
		{"nats://s3cret?x@a", "nats://a", false},
		{"nats://s3cret#x@a", "nats://a", false},
		{"nats://me:s3cret%zz@a", "nats://a", false},
		{"me:s3cret://x@a", "a", false},
	} {
		server := Server{URL: c.url}
		if err := server.CheckURL(); server.Address() != c.address || (err == nil) != c.isClear || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %s, %v", c.url, server.Address(), err)
		}
		near, err := Invite(host.Folder(t.TempDir()), terms("bob"), server, time.Now())
		testkit.Must(t, err)
		content, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(near.Invitation(), invitationPrefix))
		if err != nil || strings.Contains(string(content), "s3cret") {
			t.Errorf("%s: the invitation holds %s, %v", c.url, content, err)
		}
	}
}
