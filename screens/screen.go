// Package screens draws relay's values and reports the person's choices. It touches no file.
//
// Each screen is a function from a core value to a [Screen]. A [Model] shows one in a terminal;
// [Theme.Print] writes the same text line by line.
package screens

// Mode is what a screen asks of the person.
type Mode int

const (
	// Read asks only to go on.
	Read Mode = iota
	// Consent asks for a y.
	Consent
	// Tick asks which items apply.
	Tick
	// Choose asks for one item.
	Choose
	// Wait asks nothing: work is under way.
	Wait
)

// StepName names a step of a flow, in the row of steps at the top of the wizard.
type StepName string

// The steps. Each flow shows only some of them.
const (
	StepFind      StepName = "Find"
	StepInstalled StepName = "Installed"
	StepTerms     StepName = "Terms"
	StepRules     StepName = "Rules"
	StepChanges   StepName = "Changes"
	StepConsent   StepName = "Consent"
	StepProof     StepName = "Proof"
	StepPing      StepName = "Ping"
	StepDone      StepName = "Done"
)

// Screen is one page of a flow. It is only data: a [Model] gives it the behaviour of its Mode.
type Screen struct {
	Steps []StepName // the flow's step names
	Step  StepName   // the current one
	Mode  Mode
	Title string
	Text  Text   // above the items
	Items []Item // for Tick and Choose
	After Text   // below the items

	Prompt   string  // stays in view: the question, or what is under way
	KeyLabel string  // what Enter does, when that is not "continue"; on a Wait screen, what Esc does
	AddLabel string  // names what may be typed in to extend the items; empty for nothing
	Focus    int     // the item that the cursor starts on
	Fraction float64 // how much of the work is done, or 0 if unknown

	HasOptions bool // a key leaves the screen with OpenOptions

	Typed    string                      // if set, the screen opens with this text being typed
	Complete func(typed string) []string // what the typed text may go on to become

	noWayBack bool        // what came before cannot be undone
	pane      pane        // if it has a caption, each item is one row with a detail
	foldFrom  int         // if set, the items from here on are hidden behind the one before
	fullText  func() Text // all there is to read, for a view that cannot be browsed
	briefText Text        // what a person most needs of whole, if that is too long to be read out
}

// pane is where the highlighted item's detail is shown.
type pane struct {
	caption      string
	openLabel    string // what the key that fills the screen with the detail is for
	minWidth     int    // beside the list
	masked       bool   // some detail has values to reveal
	long         bool   // the details are too long to be shown whole
	listFirst    bool   // the list takes the rows that it needs before the detail does
	showAllLabel string // what the key that shows all the details at once is for, if there is one
}

// Brief returns a screen that prints only what a person most needs to read, and reports
// whether that leaves anything out.
func (s Screen) Brief() (Screen, bool) {
	if s.briefText == nil {
		return s, false
	}
	return Screen{Title: s.Title, Text: s.briefText}, true
}

// Item is a line that can be ticked or chosen.
type Item struct {
	Label   string
	Aside   string
	Details []string
	Ticked  bool
	Value   string // what the item stands for, where the items change while the screen is up

	warning string
	lead    span   // a column before the label
	tail    []span // a column after it
	detail  func(revealed bool) Text
}

// staticDetail is a detail that has no values to reveal.
func staticDetail(text Text) func(bool) Text { return func(bool) Text { return text } }

// Move is how the person left a screen.
type Move int

const (
	// Cancel ends the flow.
	Cancel Move = iota
	// Back returns to the screen before.
	Back
	// Next goes on; on a Consent screen, it is the y.
	Next
	// Again asks for the same screen afresh, with the item that was typed in, if any.
	Again
	// OpenOptions asks for the Options screen.
	OpenOptions
)

// Answer is the person's response to a screen.
type Answer struct {
	Move   Move
	Items  []Item // as they were ticked
	Chosen int
	Typed  string // with Again
}
