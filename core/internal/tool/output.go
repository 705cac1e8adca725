package tool

// Output is the most that a tool shows its model of what one command prints, with its settings as
// they come. Past that it cuts the text, or moves it to a file that the model must ask to read.
type Output struct {
	Bytes int
	Lines int // 0 is no limit
}
