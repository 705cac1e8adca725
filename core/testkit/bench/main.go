// Command bench times whole runs of relay beside those of beads, the fastest comparable
// installer, and prints the tables of docs/figures.md. `make bench` runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"strings"
)

var (
	relay  = flag.String("relay", "", "the relay binary")
	beads  = flag.String("beads", "", "the bd binary of beads")
	empty  = flag.String("empty", "", "an empty Go program")
	gnu    = flag.String("time", "", "GNU time, which measures peak memory")
	rounds = flag.Int("rounds", 40, "runs of each command; the median is shown")
)

func main() {
	flag.Parse()
	for _, program := range []*string{relay, beads, empty, gnu} {
		*program = must(filepath.Abs(*program))
	}
	besidePeer()
	scaling()
}

// besidePeer takes turns between the two programs, so that both meet the same machine.
func besidePeer() {
	var setUp, firstHook, coldHook, hook, replyHook, nothing, stopAndRemove, remove, peerSetUp, peerHook, peerRemove samples
	for round := range *rounds + memoryRounds {
		h := newHome(1, 20, round >= *rounds)
		h.run(&setUp, *relay, "init", "--yes")
		h.run(&remove, *relay, "uninstall", "--yes")
		h.run(&samples{}, *relay, "init", "--yes")
		h.runHook(&firstHook)
		h.stopRelay()
		h.runHook(&coldHook)
		h.runHook(&hook)
		h.runReplyHook(&replyHook)
		h.run(&nothing, *empty)
		h.run(&stopAndRemove, *relay, "uninstall", "--yes")
		h.remove()

		h = newHome(1, 20, round >= *rounds)
		h.write("project/.beads/config.yaml", "") // outside a beads project, its hook prints nothing
		h.run(&peerSetUp, *beads, "setup", "claude")
		h.run(&peerHook, *beads, "prime")
		h.run(&peerRemove, *beads, "setup", "claude", "--remove")
		h.remove()
	}
	fmt.Println("| Step | relay | beads | Ratio of times |\n|---|---|---|---|")
	row := func(step string, ours, theirs samples) {
		fmt.Printf("| %s | %s | %s | %.2f |\n", step, ours, theirs, ours.median()/theirs.median())
	}
	row("First `init --yes`", setUp, peerSetUp)
	row("SessionStart hook", hook, peerHook)
	row("The same, when it has to start the relay", coldHook, peerHook)
	row("The same, when it also makes the store", firstHook, peerHook)
	row("Uninstall", remove, peerRemove)
	row("The same, when it has to stop the relay", stopAndRemove, peerRemove)
	row("Reply hook, beside an empty Go program", replyHook, nothing)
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
