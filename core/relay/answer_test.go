package relay

import (
	"errors"
	"io/fs"
	"log/slog"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

func TestSlowWorkIsNeverSilentAndItsRefusalStillArrives(t *testing.T) {
	for beats := range 4 {
		synctest.Test(t, func(t *testing.T) {
			written := httptest.NewRecorder()
			new(server).withHeartbeats(func() (any, error) {
				time.Sleep(time.Duration(beats)*api.Heartbeat + time.Millisecond)
				return nil, problem.BadRequest("no")
			})(written)
			body := written.Body.String()
			_, err := api.Decode[any](written.Code, []byte(body))
			if strings.Index(body, "{") != beats || err == nil || err.Error() != "no" {
				t.Errorf("after %d heartbeats: %q, %v", beats, body, err)
			}
		})
	}
}

func TestAnyWriteThatFindsNoRoomIsAFullDisk(t *testing.T) {
	a := &server{Log: slog.New(slog.DiscardHandler)}
	_, answer := a.toAnswer(nil, errors.Join(&fs.PathError{Op: "write", Path: "attachments/a", Err: syscall.ENOSPC}))
	if answer.Error.Code != "disk-full" || !strings.Contains(answer.Error.Hint, "Free some space") {
		t.Errorf("got %+v", answer.Error)
	}
}
