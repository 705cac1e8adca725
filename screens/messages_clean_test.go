package screens

import (
	"io"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
)

func TestThePreviewOfACleanSaysThatItWithdrawsNothingFromALink(t *testing.T) {
	plan := api.CleanPlan{Cleaned: api.Cleaned{Messages: 1, Linked: map[string]int{"box": 1}}, Named: make([]api.LoggedMessage, 1)}
	if text := NewTheme(io.Discard).CleanPreview(host.Host{}, plan); !strings.Contains(text, "may still be read there") {
		t.Error(text)
	}
}
