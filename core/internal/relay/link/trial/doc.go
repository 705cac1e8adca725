// Package trial holds the tests that link real relays, each a process with a home of its own.
// They share one package because nats-server is slow to link.
package trial
