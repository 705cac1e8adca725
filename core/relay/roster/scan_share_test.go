package roster

import (
	"errors"
	"sync"
	"testing"
	"time"
)

func TestRequestsShareAScanUntilItIsOutOfDate(t *testing.T) {
	var one scanner
	searches := 0
	expect := func(want int, d freshness) {
		t.Helper()
		d.timeout = time.Hour
		var requests sync.WaitGroup
		for range 20 {
			requests.Go(func() {
				_ = one.await(d, func() error { searches++; return nil })
			})
		}
		requests.Wait()
		if searches != want {
			t.Errorf("%d searches, want %d", searches, want)
		}
	}
	expect(1, freshness{})
	expect(1, freshness{})
	expect(2, freshness{stamp: "a session file came"})
	expect(3, freshness{stamp: "a session file came", since: time.Now()})

	failure := errors.New("the disk is full")
	if err := one.await(freshness{timeout: time.Hour}, func() error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(4, freshness{})
}
