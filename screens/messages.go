package screens

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
)

const timeLayout = "Jan 2 15:04"

// SentText says that a direct message is stored, and why it may not be seen at once.
func SentText(h host.Host, receipt api.Receipt) string {
	return receiptText(h, "Sent to @"+strings.Join(receipt.To, ", @"), receipt)
}

// ApprovedText says that a held message has been let through.
func ApprovedText(h host.Host, receipt api.Receipt) string {
	return receiptText(h, "Approved for @"+strings.Join(receipt.To, ", @"), receipt)
}

// PostedText says that a post is stored, and whom it reaches.
func PostedText(h host.Host, receipt api.Receipt) string {
	return receiptText(h, strings.Join(append([]string{"Posted"}, receipt.To...), " @"), receipt)
}

const cannotBeWoken = "cannot be woken. It gets messages with its next prompt or tool result."

// handOverPhrases has no phrase for a session that is paused or held, because the receipt has a notice
// for that.
var handOverPhrases = map[api.HandOver]string{
	api.HandOverDone:        "has been asked to read it.",
	api.HandOverQueued:      "will be asked to read it.",
	api.HandOverBusy:        "is busy, and will see it when it can.",
	api.HandOverAtPrompt:    "is stopped at a permission prompt or a question. Answer it in that session.",
	api.HandOverNeedsPrompt: cannotBeWoken,
	api.HandOverNextTurn:    "will see it at its next turn.",
	api.HandOverNextMessage: "will see it with the next message that wakes it.",
}

// HandOverText says how the hand-over to each session in a receipt went.
func HandOverText(receipt api.Receipt) (text string) {
	for _, name := range receipt.To {
		if phrase := handOverPhrases[receipt.HandOvers[name]]; phrase != "" {
			text += printable.Line("@"+name+" "+phrase) + "\n"
		}
	}
	return text
}

func receiptText(h host.Host, done string, receipt api.Receipt) string {
	text := fmt.Sprintf("%s (message %d).\n", printable.Line(done), receipt.ID)
	for _, notice := range receipt.Notices {
		text += printable.Line(core.AsTyped(h, notice)) + "\n"
	}
	return text
}

// InboxText lists unread messages.
func InboxText(unread []api.Message) string {
	var texts []string
	for _, message := range unread {
		texts = append(texts, messageText(message, ""))
	}
	return cmp.Or(strings.Join(texts, "\n"), "No unread messages.\n")
}

// ThreadsText lists posts, each thread together.
func ThreadsText(posts []api.Message) string {
	root := func(post api.Message) uint64 { return cmp.Or(post.Thread, post.ID) }
	var texts []string
	for _, post := range slices.SortedStableFunc(slices.Values(posts), func(a, b api.Message) int { return cmp.Compare(root(a), root(b)) }) {
		indent := ""
		if post.Thread != 0 {
			indent = "    "
		}
		texts = append(texts, messageText(post, indent))
	}
	return cmp.Or(strings.Join(texts, "\n"), "No posts.\n")
}

// senderName names who wrote a message, with the label that a script in that session gave it.
func senderName(message api.Message) string {
	if message.Label != "" {
		return "@" + message.From + " (as " + message.Label + ")"
	}
	return "@" + message.From
}

// senderAndChannel is senderName, followed by the channel if the message is a post.
func senderAndChannel(message api.Message) string {
	if message.Channel != "" {
		return senderName(message) + " in #" + message.Channel
	}
	return senderName(message)
}

// messageText sets the sender's lines behind a bar, so that none can pass for a heading.
func messageText(message api.Message, indent string) string {
	heading := fmt.Sprintf("%s · message %d · %s", senderAndChannel(message), message.ID, sentAt(message))
	if message.For != "" {
		heading += " · to @" + message.For
	}
	if message.Automatic {
		heading += " · automatic"
	}
	return indent + printable.Line(heading) + "\n" + bodyText(message, indent+"│ ")
}

// ReplyText is a message with no heading.
func ReplyText(reply api.Message) string { return bodyText(reply, "") }

// bodyText escapes a message's text, puts margin before each line, and lists the attachments.
func bodyText(message api.Message, margin string) string {
	var text strings.Builder
	for line := range strings.Lines(message.Text) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i, cell := range cells {
			cells[i] = printable.Line(cell)
		}
		fmt.Fprintln(&text, margin+strings.Join(cells, "\t"))
	}
	for _, file := range message.Files {
		fmt.Fprintf(&text, "%sAttached: %s\n", strings.TrimSuffix(margin, "│ "), printable.Line(file.Path))
	}
	return text.String()
}

// sentAt says when a message was sent. For one that took a minute or more to arrive from another
// machine, it also says when it was written.
func sentAt(message api.Message) string {
	arrived := message.Sent.Local().Format(timeLayout)
	if message.Written.IsZero() || message.Sent.Sub(message.Written) < time.Minute {
		return arrived
	}
	return arrived + " (written " + message.Written.Local().Format(timeLayout) + ")"
}
