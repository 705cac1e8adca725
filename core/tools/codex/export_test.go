package codex

// RenewConnection does now what the end of a connection's life does.
func RenewConnection(folder string) {
	stored, _ := finders.Load(folder)
	d := stored.(*finder).daemon
	d.renew(d.connection)
}

var FindSessions = findSessions
