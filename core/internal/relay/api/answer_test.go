package api

import (
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func TestSlowWorkIsNeverSilentAndItsRefusalStillArrives(t *testing.T) {
	for beats := range 4 {
		synctest.Test(t, func(t *testing.T) {
			written := httptest.NewRecorder()
			new(API).patiently(func() (any, error) {
				time.Sleep(time.Duration(beats)*wire.Heartbeat + time.Millisecond)
				return nil, refusal.BadRequest("no")
			})(written)
			body := written.Body.String()
			_, err := wire.Decode[any](written.Code, []byte(body))
			if strings.Index(body, "{") != beats || err == nil || err.Error() != "no" {
				t.Errorf("after %d heartbeats: %q, %v", beats, body, err)
			}
		})
	}
}
