package screens

import "agentrelay.invalid/relay/core"

// Applying shows how far the writing has come.
func (a Author) Applying(progress core.Progress) Screen {
	screen := Screen{Mode: Wait, Title: "Making the changes", Prompt: "Waiting for the lock"}
	screen.Text.addLines(0, faint, "Each write is atomic. If one fails, or you cancel, the others are rolled back.")
	if progress.Total > 0 {
		screen.Prompt, screen.Fraction = a.Host.Short(progress.Path), float64(progress.Done)/float64(progress.Total)
	}
	return screen
}
