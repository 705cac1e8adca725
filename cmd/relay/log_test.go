package main

import (
	"testing"
	"time"
)

func TestParseWhen(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	now := time.Date(2026, time.March, 12, 12, 0, 0, 0, zone)
	for given, want := range map[string]string{
		"90m":                  "2026-03-12 10:30:00",
		"2d":                   "2026-03-10 12:00:00",
		"Yesterday":            "2026-03-11 00:00:00",
		"yesterday 9:30":       "2026-03-11 09:30:00",
		"today":                "2026-03-12 00:00:00",
		"9:15":                 "2026-03-12 09:15:00",
		"23:00":                "2026-03-11 23:00:00",
		"2026-01-31":           "2026-01-31 00:00:00",
		"2026-01-31 08:05":     "2026-01-31 08:05:00",
		"2026-01-31T08:00:00Z": "2026-01-31 10:00:00",
	} {
		if got, err := parseWhen("--since", given, now); err != nil || got.In(zone).Format(time.DateTime) != want {
			t.Errorf("%q: got %v, %v; want %s", given, got, err, want)
		}
	}
	for _, given := range []string{"", "-1h", "-2d", "12", "25:00", "yesterdays", "2026-13-01"} {
		if got, err := parseWhen("--since", given, now); err == nil {
			t.Errorf("%q: got %v, want an error", given, got)
		}
	}
}
