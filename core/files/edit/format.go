package edit

// Format says how a kind of file is shown in a preview.
type Format interface {
	// Show returns the two texts to compare, with the person's secrets masked. A file that does
	// not exist has no bytes.
	Show(before, after []byte) (shownBefore, shownAfter string, err error)
	// Personal reports whether such a file holds the person's own content.
	Personal() bool
}

// Check returns the error that Show would, without the work of masking where a format allows it.
func Check(format Format, before, after []byte) (err error) {
	if _, isSettings := format.(*settings); isSettings {
		_, _, err = decodeBoth(before, after)
	} else {
		_, _, err = format.Show(before, after)
	}
	return err
}

// Revealer is a Format that can show more to a person who asks for it at their own terminal.
type Revealer interface {
	// Reveal is Show with only the likeliest secrets masked.
	Reveal(before, after []byte) (shownBefore, shownAfter string, err error)
}

var (
	// Opaque shows none of a file's bytes. It suits a program, or a copy that may hold tokens.
	Opaque Format = opaque{}
	// Text shows a file as it is. It suits a file that is all ours.
	Text Format = plainText{}
)

type opaque struct{}

func (opaque) Show(_, _ []byte) (string, string, error) { return "", "", nil }
func (opaque) Personal() bool                           { return false }

type plainText struct{}

func (plainText) Show(before, after []byte) (string, string, error) {
	return string(before), string(after), nil
}
func (plainText) Personal() bool { return false }
