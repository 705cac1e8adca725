// Command bench times whole runs of relay beside those of its last release and of beads, the fastest
// comparable installer, and prints the tables of docs/figures.md. `make bench` runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"strings"
)

var (
	relay   = flag.String("relay", "", "the relay binary")
	release = flag.String("release", "", "the relay binary of the last release, built with the same flags")
	beads   = flag.String("beads", "", "the bd binary of beads")
	empty   = flag.String("empty", "", "an empty Go program")
	gnu     = flag.String("time", "", "GNU time, which measures peak memory")
	rounds  = flag.Int("rounds", 40, "runs of each command; the median is shown")
)

func main() {
	flag.Parse()
	for _, program := range []*string{relay, release, beads, empty, gnu} {
		*program = must(filepath.Abs(*program))
	}
	sideBySide()
	everyHook()
	scaling()
}

// lifetime holds the measurements of one build of relay, from setup to uninstall.
type lifetime struct {
	setUp, firstHook, coldHook, hook, replyHook, stopAndRemove, remove samples
}

// measure adds one round.
func (l *lifetime) measure(program string, memory bool) {
	h := newHome(1, 20, memory)
	defer h.remove()
	h.run(&l.setUp, program, "init", "--yes")
	h.run(&l.remove, program, "uninstall", "--yes")
	h.run(&samples{}, program, "init", "--yes")
	h.runHook(&l.firstHook)
	h.stopRelay()
	h.runHook(&l.coldHook)
	h.runHook(&l.hook)
	h.runReplyHook(&l.replyHook)
	h.run(&l.stopAndRemove, program, "uninstall", "--yes")
}

// sideBySide takes turns between the programs, so that all of them meet the same machine.
func sideBySide() {
	var now, released lifetime
	var nothing, peerSetUp, peerHook, peerRemove samples
	for round := range *rounds + memoryRounds {
		memory := round >= *rounds
		if round%2 == 0 { // neither build always follows the other
			now.measure(*relay, memory)
			released.measure(*release, memory)
		} else {
			released.measure(*release, memory)
			now.measure(*relay, memory)
		}
		h := newHome(1, 20, memory)
		h.run(&nothing, *empty)
		h.write("project/.beads/config.yaml", "") // outside a beads project, its hook prints nothing
		h.run(&peerSetUp, *beads, "setup", "claude")
		h.run(&peerHook, *beads, "prime")
		h.run(&peerRemove, *beads, "setup", "claude", "--remove")
		h.remove()
	}
	fmt.Println("| Step | relay | The last release | beads | Ratio to beads |\n|---|---|---|---|---|")
	row := func(step string, ours, before, theirs samples) {
		fmt.Printf("| %s | %s | %s | %s | %.2f |\n", step, ours, before, theirs, ours.median()/theirs.median())
	}
	row("First `init --yes`", now.setUp, released.setUp, peerSetUp)
	row("SessionStart hook", now.hook, released.hook, peerHook)
	row("The same, when it has to start the relay", now.coldHook, released.coldHook, peerHook)
	row("The same, when it also makes the store", now.firstHook, released.firstHook, peerHook)
	row("Uninstall", now.remove, released.remove, peerRemove)
	row("The same, when it has to stop the relay", now.stopAndRemove, released.stopAndRemove, peerRemove)
	row("Reply hook, beside an empty Go program", now.replyHook, released.replyHook, nothing)
}

func scaling() {
	fmt.Println("\n| Home | `init --dry-run` | `init --yes` | Uninstall |\n|---|---|---|---|")
	for _, pair := range [][2]struct{ logins, rules int }{{{10, 20}, {100, 20}}, {{1, 1000}, {1, 10_000}}} {
		var measured [2][3]samples
		few := max(*rounds/4, 1)
		for round := range few + memoryRounds {
			for i, size := range pair {
				h := newHome(size.logins, size.rules, round >= few)
				h.run(&measured[i][0], *relay, "init", "--dry-run")
				h.run(&measured[i][1], *relay, "init", "--yes")
				h.run(&measured[i][2], *relay, "uninstall", "--yes")
				h.remove()
			}
		}
		for i, size := range pair {
			cells := []string{fmt.Sprintf("%d × %d rules", size.logins, size.rules)}
			for step, sample := range measured[i] {
				if cells = append(cells, sample.String()); i > 0 {
					cells[step+1] += fmt.Sprintf(" (%.1f×)", sample.median()/measured[0][step].median())
				}
			}
			fmt.Println("|", strings.Join(cells, " | "), "|")
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
