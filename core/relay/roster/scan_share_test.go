package roster

import (
	"errors"
	"sync"
	"testing"
	"time"
)

func TestRequestsShareAScanUntilItIsOutOfDate(t *testing.T) {
	var all scans
	searches := 0
	expect := func(want int, d demand) {
		t.Helper()
		d.timeout = time.Hour
		var requests sync.WaitGroup
		for range 20 {
			requests.Go(func() {
				_ = all.await("tool", d, func() error { searches++; return nil })
			})
		}
		requests.Wait()
		if searches != want {
			t.Errorf("%d searches, want %d", searches, want)
		}
	}
	expect(1, demand{})
	expect(1, demand{})
	expect(2, demand{stamp: "a record came"})
	expect(3, demand{stamp: "a record came", since: time.Now()})

	failure := errors.New("the disk is full")
	if err := all.await("tool", demand{timeout: time.Hour}, func() error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(4, demand{})
}
