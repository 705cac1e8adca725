package edit

// Format says how a kind of file is shown in a preview.
type Format interface {
	// Show returns the two texts to compare, with the person's secrets masked. A file that does
	// not exist has no bytes.
	Show(before, after []byte) (shownBefore, shownAfter string, err error)
	// Personal reports whether such a file holds the person's own content.
	Personal() bool
}

var (
	// Opaque bytes are described by a note alone: a program, or a copy that may hold tokens.
	Opaque Format = opaque{}
	// Text is a file that is all ours, shown as it is.
	Text Format = plainText{}
	// JSON is the person's settings.
	JSON Format = settings{}
)

type opaque struct{}

func (opaque) Show(_, _ []byte) (string, string, error) { return "", "", nil }
func (opaque) Personal() bool                           { return false }

type plainText struct{}

func (plainText) Show(before, after []byte) (string, string, error) {
	return string(before), string(after), nil
}
func (plainText) Personal() bool { return false }

type settings struct{}

func (settings) Show(before, after []byte) (string, string, error) {
	var shown [2]string
	for i, data := range [][]byte{before, after} {
		if len(data) == 0 {
			continue
		}
		text, err := Decode("", data, "")
		if err != nil {
			return "", "", err
		}
		shown[i] = string(Redact(text))
	}
	return shown[0], shown[1], nil
}
func (settings) Personal() bool { return true }
