package testkit

import "time"

// Eventually waits until done reports true, and fails the test after a timeout. It asks less often as time
// passes, and after a question that took long, so that waiting does not starve what is awaited.
func Eventually(t T, timeout time.Duration, what string, done func() bool) {
	t.Helper()
	start := time.Now()
	for asked := start; !done(); asked = time.Now() {
		if time.Since(start) > timeout {
			t.Fatalf("still waiting for %s", what)
		}
		time.Sleep(min(max(5*time.Millisecond, time.Since(start)/10, time.Since(asked)), 100*time.Millisecond))
	}
}
