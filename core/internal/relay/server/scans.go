package server

// scans holds what the tools' finders said last.
type scans struct{}
