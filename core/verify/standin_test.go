package verify

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyACommandsRequestShowsThatItRan(t *testing.T) {
	for target, isCommand := range map[string]bool{
		"/messages?ref=1": true, "/send?to=alice": true, "/agents": true, "/settings": true,
		"/preview?ref=1": false, "/copilot/poll": false, "/copilot/introduction?session=s": false, "/kilo/replies?session=s": false, "/kilo/fyis?session=s": false,
	} {
		var s standIn
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, target, nil))
		if s.take("").arrived != isCommand || strings.Contains(answer.Body.String(), reachedMark) != isCommand {
			t.Errorf("%s: the answer is %q, and it is a command's: %v", target, answer.Body, isCommand)
		}
	}
}
