package store

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

// setting is one of those that `relay config` reads and changes.
type setting struct {
	key     string
	initial string // its value until the person sets one
	takes   string // what a value must be, in words
	accepts func(value string) bool
}

// NotifyKey names the setting that holds the pager's command.
const NotifyKey = "notify"

// notifyFinishedKey names the setting that also has the pager tell of each turn that a session finishes.
const notifyFinishedKey = "notify-finished"

// rightsCheckKey names the setting that holds a message to a session with more rights than its sender.
const rightsCheckKey = "rights-check"

// loopLimitKey names the setting that bounds how many messages sessions may send each other in a row.
const loopLimitKey = "loop-limit"

// keepKey names the setting that says how long a message is kept once it has been read and answered.
const keepKey = "keep"

var knownSettings = []setting{
	{keepKey, "forever", "forever, or a number of days such as 30d", func(value string) bool {
		return value == "forever" || parseDays(value) > 0
	}},
	{loopLimitKey, "100", "a whole number, 1 or more", func(value string) bool {
		n, err := strconv.Atoi(value)
		return err == nil && n >= 1
	}},
	{NotifyKey, "", "a shell command; `relay config unset notify` turns it off", func(value string) bool {
		return strings.TrimSpace(value) != "" && !strings.ContainsRune(value, 0)
	}},
	{notifyFinishedKey, "off", "on or off", isOnOrOff},
	{rightsCheckKey, "on", "on or off", isOnOrOff},
}

func isOnOrOff(value string) bool { return value == "on" || value == "off" }

// NotifiesFinished reports whether the pager is to tell of finished turns.
func (s *Store) NotifiesFinished() (bool, error) {
	current, err := s.Setting(notifyFinishedKey)
	return current.Value == "on", err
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

// ChecksRights reports whether a message to a session with more rights than its sender is held.
func (s *Store) ChecksRights() (bool, error) {
	current, err := s.Setting(rightsCheckKey)
	return current.Value != "off", err
}

func checksRights(tx *bolt.Tx) bool { return string(settings.get(tx, []byte(rightsCheckKey))) != "off" }

// Retention returns how long a message is kept, or 0 if none is deleted for its age.
func (s *Store) Retention() (time.Duration, error) {
	current, err := s.Setting(keepKey)
	return parseDays(current.Value), err
}

// LoopLimit returns how many messages sessions may send each other in a row.
func (s *Store) LoopLimit() (int, error) {
	current, err := s.Setting(loopLimitKey)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(current.Value)
}

// Settings returns every setting.
func (s *Store) Settings() ([]api.Setting, error) {
	return query(s, func(tx *bolt.Tx) (list []api.Setting, _ error) {
		for _, known := range knownSettings {
			list = append(list, known.load(tx))
		}
		return list, nil
	})
}

// Setting returns one setting.
func (s *Store) Setting(key string) (api.Setting, error) {
	known, err := findSetting(key)
	if err != nil {
		return api.Setting{}, err
	}
	return query(s, func(tx *bolt.Tx) (api.Setting, error) { return known.load(tx), nil })
}

// SetSetting changes a setting, or with a nil value puts it back to its default.
func (s *Store) SetSetting(key string, value *string) (api.Setting, error) {
	known, err := findSetting(key)
	if err != nil {
		return api.Setting{}, err
	}
	if value == nil {
		value = new("")
	} else if !known.accepts(*value) {
		return api.Setting{}, problem.Refuse(http.StatusBadRequest, "bad_value", "It takes "+known.takes+".", "%s cannot be %.80q", key, *value)
	}
	if err := s.update(func(tx *bolt.Tx) error { return settings.in(tx).Put([]byte(key), []byte(*value)) }); err != nil {
		return api.Setting{}, err
	}
	return s.Setting(key)
}

// load takes an empty or missing value for the default.
func (s setting) load(tx *bolt.Tx) api.Setting {
	value := string(settings.get(tx, []byte(s.key)))
	return api.Setting{Key: s.key, Value: cmp.Or(value, s.initial), Default: value == ""}
}

func findSetting(key string) (setting, error) {
	at := slices.IndexFunc(knownSettings, func(s setting) bool { return s.key == key })
	if at < 0 {
		return setting{}, problem.Refuse(http.StatusNotFound, "unknown_setting", "`relay config list` shows them all.", "there is no setting %.80q", key)
	}
	return knownSettings[at], nil
}
