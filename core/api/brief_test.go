package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestABriefCallCarriesTheWholeRequest(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"ok":true,"data":"%s %s %s %s"}`, r.Method, r.URL, r.Header.Get(HeaderSession), body)
	})
	client.Header = http.Header{HeaderSession: {"token"}}
	got, err := CallBriefly[string](t.Context(), client, http.MethodPost, "/a?b=c", strings.NewReader("body"))
	if want := "POST /a?b=c token body"; got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestABriefCallToAFrozenServerEndsWithItsContext(t *testing.T) {
	for _, body := range []string{"", strings.Repeat("x", 8<<20)} {
		_, client := listen(t)
		client.Timeout = time.Hour
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := CallBriefly[string](ctx, client, http.MethodPost, "/", strings.NewReader(body)); err == nil {
			t.Errorf("a call with a body of %d bytes succeeded", len(body))
		}
		cancel()
	}
}
