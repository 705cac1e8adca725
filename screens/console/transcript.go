package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/viewport"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
)

// A console that stays open forgets what has scrolled far out of view. Scrolling up fetches it again.
const (
	maxEntries = 500
	maxBytes   = 16 << 20
)

// transcript is the conversation on screen.
type transcript struct {
	viewport.Model
	styles     styles
	host       host.Host
	you        string
	blocks     []block // sorted by id
	hasEarlier bool
	unfolded   bool
	unseen     int // messages that came while the person was reading further up

	stale bool // the viewport's content is out of date
	today string
}

// block is a message with a cache of its drawn rows. head and body are empty until it is drawn.
type block struct {
	api.LoggedMessage
	body []string
	head string
	top  int // its first row in the viewport, or -1 until it is drawn
}

func (t *transcript) clear() {
	t.blocks = nil
	t.hasEarlier = false
	t.stale = true
	t.GotoBottom()
}

func (t *transcript) find(id uint64) (int, bool) {
	return slices.BinarySearchFunc(t.blocks, id, func(b block, id uint64) int { return cmp.Compare(b.ID, id) })
}

func (t *transcript) contains(id uint64) bool {
	_, found := t.find(id)
	return found
}

func (t *transcript) insert(entries []api.LoggedMessage) (added int) {
	for _, entry := range entries {
		if at, found := t.find(entry.ID); !found {
			t.blocks = slices.Insert(t.blocks, at, block{LoggedMessage: entry, top: -1})
			t.stale = true
			added++
		}
	}
	return added
}

func (t *transcript) addHistory(entries []api.LoggedMessage, earlier bool) {
	t.insert(entries)
	t.hasEarlier = earlier && len(t.blocks) > 0
	t.stale = true
}

func (t *transcript) addNew(entries []api.LoggedMessage) {
	t.unseen += t.insert(entries)
	if !t.AtBottom() {
		return
	}
	size := 0
	for i, b := range slices.Backward(t.blocks) {
		size += len(b.Text)
		if len(t.blocks)-i > maxEntries || size > maxBytes {
			t.blocks = slices.Delete(t.blocks, 0, i+1)
			t.hasEarlier = true
			t.stale = true
			return
		}
	}
}

func (t *transcript) updateStates(changed map[uint64]api.StateSummary) {
	for id, summary := range changed {
		if at, found := t.find(id); found {
			if summary.Held != t.blocks[at].Held || len(summary.ByRecipient) > 1 {
				t.blocks[at].body = nil
			}
			t.blocks[at].StateSummary = summary
			t.blocks[at].head = ""
			t.stale = true
		}
	}
}

func (t *transcript) toggleFolding() {
	t.unfolded = !t.unfolded
	t.forgetRows()
}

func (t *transcript) forgetRows() {
	for i, b := range t.blocks {
		t.blocks[i] = block{LoggedMessage: b.LoggedMessage, top: b.top}
	}
	t.stale = true
}

// layOut resizes and redraws the transcript. It keeps the newest message in view, unless the person
// has scrolled up, in which case it keeps their place.
func (t *transcript) layOut(width, height int, now time.Time) {
	following := t.AtBottom()
	reading, offset := t.position()
	if width != t.Width {
		t.forgetRows()
	}
	t.stale = t.stale || height != t.Height || t.today != now.Format(time.DateOnly)
	t.Width = width
	t.Height = height
	if t.stale {
		t.draw(now)
	}
	if following {
		t.unseen = 0
		t.GotoBottom()
	} else if reading != nil {
		t.SetYOffset(reading.top + min(offset, len(reading.body)+1))
	}
}

// position returns the message at the top of the view, and how many of its rows are above the view.
func (t *transcript) position() (reading *block, offset int) {
	for i, b := range t.blocks {
		if b.top >= 0 && (b.top <= t.YOffset || reading == nil) {
			reading, offset = &t.blocks[i], t.YOffset-b.top
		}
	}
	return reading, offset
}

func (t *transcript) draw(now time.Time) {
	t.stale = false
	t.today = now.Format(time.DateOnly)
	var rows []string
	day := "Today"
	for i := range t.blocks {
		b := &t.blocks[i]
		if i > 0 {
			rows = append(rows, "")
		}
		if sentOn := dayName(b.Sent, now); sentOn != day {
			day = sentOn
			rows = append(rows, t.divider(day), "")
		}
		if b.head == "" {
			b.head = t.heading(b.LoggedMessage)
		}
		if b.body == nil {
			b.body = t.body(b.LoggedMessage)
		}
		b.top = len(rows)
		rows = append(rows, b.head)
		rows = append(rows, b.body...)
	}
	t.SetContent(strings.Join(rows, "\n"))
}
