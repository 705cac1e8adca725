package server

// waits holds the questions whose senders wait for a reply.
type waits struct{}
