package store

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

// This file is what `relay config` reads and changes.

type setting struct {
	key      string
	fallback string
	takes    string // what a value must be, in words
	accepts  func(value string) bool
}

// NotifyKey names the setting that holds the pager's command.
const NotifyKey = "notify"

// rightsCheckKey names the setting that holds a message to a session with more rights than its sender.
const rightsCheckKey = "rights-check"

// keepKey names the setting that says how long a message is kept once it has been read and answered.
const keepKey = "keep"

var all = []setting{
	{keepKey, "forever", "forever, or a number of days such as 30d", func(value string) bool {
		return value == "forever" || parseDays(value) > 0
	}},
	{"loop-limit", "100", "a whole number, 1 or more", func(value string) bool {
		n, err := strconv.Atoi(value)
		return err == nil && n >= 1
	}},
	{NotifyKey, "", "a shell command; `relay config unset notify` turns it off", func(value string) bool {
		return strings.TrimSpace(value) != "" && !strings.ContainsRune(value, 0)
	}},
	{rightsCheckKey, "on", "on or off", func(value string) bool { return value == "on" || value == "off" }},
}

// ChecksRights reports whether a message to a session with more rights than its sender is held.
func ChecksRights(from *Store) (bool, error) {
	current, err := GetSetting(from, rightsCheckKey)
	return current.Value != "off", err
}

// Retention returns how long a message is kept, or 0 if age deletes none.
func Retention(from *Store) (time.Duration, error) {
	current, err := GetSetting(from, keepKey)
	return parseDays(current.Value), err
}

// parseDays reads a value such as 30d, and returns 0 for any other.
func parseDays(value string) time.Duration {
	number, inDays := strings.CutSuffix(value, "d")
	days, err := strconv.ParseUint(number, 10, 16) // 16 bits of days fit in a Duration
	if err != nil || !inDays {
		return 0
	}
	return time.Duration(days) * 24 * time.Hour
}

// LoopLimit returns how many messages sessions may send each other in a row.
func LoopLimit(from *Store) (int, error) {
	current, err := GetSetting(from, "loop-limit")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(current.Value)
}

// ListSettings returns every setting.
func ListSettings(from *Store) (list []api.Setting, err error) {
	for _, s := range all {
		current, err := GetSetting(from, s.key)
		if err != nil {
			return nil, err
		}
		list = append(list, current)
	}
	return list, nil
}

// GetSetting returns one setting.
func GetSetting(from *Store, key string) (api.Setting, error) {
	s, err := find(key)
	if err != nil {
		return api.Setting{}, err
	}
	value, err := from.Setting(key)
	return api.Setting{Key: key, Value: cmp.Or(value, s.fallback), Default: value == ""}, err
}

// SetSetting changes a setting, or with no value puts it back to its default.
func SetSetting(in *Store, key string, value *string) (api.Setting, error) {
	s, err := find(key)
	if err != nil {
		return api.Setting{}, err
	}
	if value == nil {
		value = new("")
	} else if !s.accepts(*value) {
		return api.Setting{}, problem.Refuse(http.StatusBadRequest, "bad_value", "It takes "+s.takes+".", "%s cannot be %.80q", key, *value)
	}
	if err := in.SetSetting(key, *value); err != nil {
		return api.Setting{}, err
	}
	return GetSetting(in, key)
}

func find(key string) (setting, error) {
	at := slices.IndexFunc(all, func(s setting) bool { return s.key == key })
	if at < 0 {
		return setting{}, problem.Refuse(http.StatusNotFound, "unknown_setting", "`relay config list` shows them all.", "there is no setting %.80q", key)
	}
	return all[at], nil
}
