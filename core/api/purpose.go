package api

// Purpose marks a message that closes no question. Its JSON name is "role".
type Purpose string

// The purposes. An ordinary message has none.
const (
	PurposeAside    Purpose = "aside"    // a broadcast's or a script's; with a ReplyTo it is an answer after all
	PurposeProgress Purpose = "progress" // a report on a question that stays open
	PurposeNotice   Purpose = "notice"   // the relay's own
)
