package testkit

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// A fixed seed makes property tests repeatable. -rapid.seed=0 tries a new one.
func init() {
	_ = flag.Set("rapid.seed", "20261225")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Property checks a property with the fixed seed.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
