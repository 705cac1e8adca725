package codex

// RenewConnection does now what the end of a connection's life does.
func RenewConnection(folder string) {
	stored, _ := surveys.Load(folder)
	d := stored.(*survey).daemon
	d.renew(d.connection)
}
