package record

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/testkit"
)

// settingsJSON returns core-settings.json with the fields of version 1, and some more.
func settingsJSON(version int, more string) []byte {
	return fmt.Appendf(nil, `{"product": "agent-relay-setup", "version": %d, "unfinished": "setup",
		"choices": {"tools": ["claude"], "logins": ["/h/.claude"], "declinedLogins": [], "probe": "/p", "externalProbe": false, "socket": "/s"},
		"probes": ["/p"], "sockets": ["/s"], "folders": ["/h/r"],
		"claudeFiles": {"/h/.claude": {"original": "aa"}}, "openCode": {"folder": "/h/plugins", "setAside": true}%s}`, version, more)
}

func TestEachVersionIsSavedWholeAsTheCurrentOne(t *testing.T) {
	const (
		version2 = `, "home": "/h", "folder": "/h/r", "tools": {
			"codex": {"folder": "/a", "texts": ["1", "2"], "suffix": "-x", "others": [{"folder": "/b", "texts": ["3"]}], "declined": ["/c"]},
			"copilot": {"folder": "/d", "files": {"hooks/h.json": ["4"]}, "settings": {"/d": {"created": true}}},
			"pi": {"declined": ["/e"]}}`
		version3 = `, "home": "/h", "folder": "/h/r", "tools": {
			"codex": {"declined": ["/c"], "folders": [
				{"path": "/a", "suffix": "-x", "files": {"rules/agent-relay-x.rules": {"sha256": ["1", "2"]}}},
				{"path": "/b", "files": {"rules/agent-relay.rules": {"sha256": ["3"]}}}]},
			"copilot": {"folders": [{"path": "/d", "files": {"hooks/h.json": {"sha256": ["4"]}}}], "settings": {"/d": {"created": true}}},
			"pi": {"declined": ["/e"]}}`
	)
	for _, c := range []struct {
		version      int
		stored, want string
	}{{1, "", ""}, {2, version2, version3}, {3, version3, version3}} {
		r, err := DecodeSettings("", settingsJSON(c.version, c.stored))
		testkit.Must(t, err)
		if saved := r.EncodeSettings(); !edit.Equal(saved, settingsJSON(3, c.want)) || r.Outdated != (c.version < 3) {
			t.Errorf("version %d (outdated: %t) is saved as:\n%s", c.version, r.Outdated, saved)
		}
	}
}

// Only damage lets an uninstall go on, so a foreign or newer record must not count as damaged.
func TestARecordThatCannotBeReadSaysWhy(t *testing.T) {
	for _, c := range []struct {
		text, want string
		damaged    bool
	}{
		{string(settingsJSON(settingsVersion+1, "")), "newer relay", false},
		{`{"product": "other", "version": 1}`, "another program", false},
		{`{"product": "agent-relay-setup"}`, "no format version", true},
		{`{"product": "agent-relay-setup", "version": 3}`, "no probe", true},
		{`{"prod`, "damaged", true},
		{string(settingsJSON(2, `, "tools": {"pi": {"texts": 1}}`)), "damaged", true},
	} {
		_, err := DecodeSettings("", []byte(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrDamaged) != c.damaged {
			t.Errorf("%s: got %v", c.text, err)
		}
	}
}

func TestTheRulesAreSavedOnlyInTheirOwnFile(t *testing.T) {
	const file = `{"product": "agent-relay-setup", "version": 1, "files": {"/h/.claude/settings.json": ["Bash(x)"]}}`
	r, err := DecodeSettings("", settingsJSON(3, ""))
	testkit.Must(t, err)
	rules, err := DecodeRules("", []byte(file))
	testkit.Must(t, err)
	r = r.WithRules(rules)
	if !edit.Equal(r.EncodeRules(), []byte(file)) || !edit.Equal(r.EncodeSettings(), settingsJSON(3, "")) {
		t.Errorf("got\n%s%s", r.EncodeRules(), r.EncodeSettings())
	}
}
