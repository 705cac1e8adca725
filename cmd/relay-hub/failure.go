package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
)

// exitOnFailedWrite is the server's logger. After a write has failed, as on a full disk, the server
// answers no client and never tries again, and only its log says so. The relay starts a new hub.
type exitOnFailedWrite struct{}

var _ server.Logger = exitOnFailedWrite{}

// Errorf looks only at the format string, which is the server's own,
// so nothing that a client sends can match.
func (exitOnFailedWrite) Errorf(format string, args ...any) {
	for _, words := range []string{"write error", "will be DISABLED", "disabling JetStream"} {
		if strings.Contains(format, words) {
			fmt.Fprintf(os.Stderr, format+"\n", args...)
			os.Exit(1)
		}
	}
}

func (l exitOnFailedWrite) Warnf(format string, args ...any) { l.Errorf(format, args...) }
func (exitOnFailedWrite) Fatalf(string, ...any)              {} // serve reports a failure to start
func (exitOnFailedWrite) Noticef(string, ...any)             {}
func (exitOnFailedWrite) Debugf(string, ...any)              {}
func (exitOnFailedWrite) Tracef(string, ...any)              {}
