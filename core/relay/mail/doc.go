// Package mail takes a message from its sender to its outcome. It knows no HTTP, and is told who
// the sender is. The files follow a message's way; read submit.go first.
//
//   - submit.go: [Office.Submit] addresses a draft (address.go, links.go), checks the limits
//     (limit_*.go) and stores it.
//   - approval_*.go: [Gate] holds a message that would lend its sender another session's rights.
//   - handover*.go: [Deliverer] gives a session the message's pointer, and repeats it if need be.
//   - read.go and attachment*.go: the recipient reads the message.
//   - answer.go: [Collector] gets the answer from a session that ends its turn without replying.
//   - outcome*.go: [Tracker] tells the sender how far the message has come.
//   - history*.go: [History] shows the log.
package mail
