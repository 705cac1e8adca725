package tui

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/screens"
)

// lineAsker is the asker for screen readers and dumb terminals: it never moves the cursor.
type lineAsker struct {
	in    *bufio.Scanner
	out   io.Writer
	theme screens.Theme

	abridged *screens.Screen // the screen before this one, if only its brief form was printed
}

func newLineAsker(t Terminal) *lineAsker {
	return &lineAsker{in: bufio.NewScanner(t.In), out: t.Out, theme: screens.NewTheme(t.Out)}
}

func (l *lineAsker) ask(ctx context.Context, screen screens.Screen, work task) screens.Answer {
	earlier := l.abridged
	l.print(screen)
	switch screen.Mode {
	case screens.Wait:
		work(ctx, func(screens.Screen) {})
		fallthrough
	case screens.Read:
		return screens.Answer{Move: screens.Next}
	}
	screen.Items = slices.Clone(screen.Items)
	for {
		reply, ok := l.read(ctx, instructions(screen, work != nil, earlier != nil))
		answer := screens.Answer{Move: screens.Next, Items: screen.Items, Chosen: screen.Focus}
		switch word := strings.ToLower(reply); {
		case !ok || word == "q" || word == "n" || word == "no":
			answer.Move = screens.Cancel
		case word == "y" || word == "yes" || word == "" && screen.Mode != screens.Consent:
		case word == "b":
			answer.Move = screens.Back
		case word == "r" && work != nil:
			answer.Move = screens.Again
		case word == "e" && screen.Mode == screens.Consent && earlier != nil:
			l.theme.Print(*earlier)
			continue
		case word == "o" && screen.HasOptions:
			answer.Move = screens.OpenOptions
		case word == "a" && screen.AddLabel != "":
			answer.Typed, ok = l.read(ctx, screen.AddLabel+":")
			if !ok || answer.Typed == "" {
				continue
			}
			answer.Move = screens.Again
		default:
			picked := parseItemNumbers(word, len(screen.Items))
			if screen.Mode != screens.Choose || len(picked) != 1 {
				l.toggle(screen, picked)
				continue
			}
			answer.Chosen = picked[0]
		}
		return answer
	}
}

func (l *lineAsker) print(screen screens.Screen) {
	brief, abridged := screen.Brief()
	l.abridged = nil
	if abridged {
		l.abridged = &screen
	}
	fmt.Fprintln(l.out)
	l.theme.Print(brief)
}

// instructions returns the prompt that lists what may be typed. live says that the screen's items can
// change, and abridged that the previous screen was printed only in brief.
func instructions(screen screens.Screen, live, abridged bool) string {
	var ways []string
	switch screen.Mode {
	case screens.Consent:
		if abridged {
			return screen.Prompt + " Type y to agree, n to cancel, e to read every file in full, or b to go back:"
		}
		return screen.Prompt + " Type y to agree, n to cancel, or b to go back:"
	case screens.Tick:
		ways = []string{"Press Enter to go on. Or type numbers or all to tick or untick"}
	default:
		ways = []string{fmt.Sprintf("Press Enter for %d. Or type a number", screen.Focus+1)}
	}
	if screen.AddLabel != "" {
		ways = append(ways, "a to add a folder")
	}
	if screen.HasOptions {
		ways = append(ways, "o for options")
	}
	if live {
		ways = append(ways, "r to look again")
	}
	return strings.Join(append(ways, "b to go back", "q to quit:"), ", ")
}

func (l *lineAsker) toggle(screen screens.Screen, picked []int) {
	if screen.Mode != screens.Tick || len(picked) == 0 {
		return
	}
	for _, i := range picked {
		screen.Items[i].Ticked = !screen.Items[i].Ticked
	}
	l.theme.Print(screens.Screen{Mode: screens.Tick, Items: screen.Items})
}

// parseItemNumbers returns the items that a reply names, or none if any word is not an item's number.
func parseItemNumbers(reply string, items int) (picked []int) {
	if reply == "all" {
		for i := range items {
			picked = append(picked, i)
		}
		return picked
	}
	for _, word := range strings.Fields(strings.ReplaceAll(reply, ",", " ")) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > items {
			return nil
		}
		picked = append(picked, n-1)
	}
	return picked
}

// read asks for one line. The end of input is never taken for an answer.
func (l *lineAsker) read(ctx context.Context, prompt string) (string, bool) {
	if ctx.Err() != nil {
		return "", false
	}
	fmt.Fprint(l.out, "\n", prompt, " ")
	scanned := make(chan bool, 1)
	go func() { scanned <- l.in.Scan() }()
	select {
	case ok := <-scanned:
		if ok {
			return strings.TrimSpace(l.in.Text()), true
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(l.out)
	return "", false
}

// Confirm asks a question on one line. Only y agrees.
func (t Terminal) Confirm(ctx context.Context, question string) bool {
	reply, answered := newLineAsker(t).read(ctx, question+" [y/N] ")
	return answered && strings.EqualFold(strings.TrimSpace(reply), "y")
}
