// Package screens draws what relay shows to a person, and reports their choices. It touches no file.
//
// Each of the wizard's screens is a method of [Author] that turns a core value into a [Screen].
// A [Model] shows a Screen in a terminal, and [Theme.Print] writes the same text line by line.
// The functions whose names end in Text return what commands such as `relay agents` print.
// The console, in the package below, shares [Wrap], [Bind], [KeyRow] and some of the wording.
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
	KeyLabel string  // the help's word for Enter, if not "continue"; on a Wait screen, it enables and labels Esc
	AddLabel string  // the label of a field in which to type another item; empty for no field
	Focus    int     // the item that the cursor starts on
	Fraction float64 // how much of the work is done, or 0 if unknown

	HasOptions bool // a key leaves the screen with OpenOptions

	Typed    string                      // if set, the screen opens with this text being typed
	Complete func(typed string) []string // returns the completions that Tab offers in the field

	noWayBack bool        // what came before cannot be undone
	pane      pane        // if it has a caption, each item is one row with a detail
	foldFrom  int         // if set, the items from this index on are hidden until the one before is unfolded
	fullText  func() Text // the text with every detail, for Print and for the key that shows them all
	briefText Text        // a short form of fullText for screen readers, if that is long
}

// pane describes the part of a screen that shows the highlighted item's detail.
type pane struct {
	caption      string
	openLabel    string // the help's words for Tab, which opens the detail at full size
	minWidth     int    // beside the list
	masked       bool   // some detail hides the person's values, which v reveals
	long         bool   // the details are too long to be shown whole
	listFirst    bool   // the list takes the rows that it needs before the detail does
	showAllLabel string // the help's words for e, which shows all the details at once; empty for no such key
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
	Aside   string // shown after the label, such as a path
	Details []string
	Ticked  bool
	Value   string // an option's id or a session's name, where the index does not identify the item

	warning string
	lead    span   // a column before the label
	tail    []span // a column after it
	detail  func(revealed bool) Text
}

// staticDetail returns an Item's detail for a text that has no masked values to reveal.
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
	Chosen int    // the index of the highlighted item
	Typed  string // with Again
}
