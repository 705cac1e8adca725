package store

import (
	"context"
	"time"

	"agentrelay.invalid/relay/core/api"
)

// ChecksRights is Store.ChecksRights.
func ChecksRights(s *Store) (bool, error) { return s.ChecksRights() }

// LoopLimit is Store.LoopLimit.
func LoopLimit(s *Store) (int, error) { return s.LoopLimit() }

// ListSettings is Store.Settings.
func ListSettings(s *Store) ([]api.Setting, error) { return s.Settings() }

// GetSetting is Store.Setting.
func GetSetting(s *Store, key string) (api.Setting, error) { return s.Setting(key) }

// SetSetting is Store.SetSetting.
func SetSetting(s *Store, key string, value *string) (api.Setting, error) {
	return s.SetSetting(key, value)
}

// HeldMessages is part of Store.Approvals.
func (s *Store) HeldMessages() ([]api.HeldMessage, error) { return query(s, s.heldMessages) }

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
