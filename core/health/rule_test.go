package health_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

var (
	trials = flag.Int("trials", 30, "how many mixes of mishaps TestTheRuleHoldsAfterRandomMishaps tries")
	seed   = flag.Uint64("seed", 1, "the seed of the mishaps")
)

// The rule: after any mishap, either a message gets through, or status exits 1 with the cause
// and a hint that works.

func TestTheRuleHoldsAfterEachMishap(t *testing.T) {
	for i, one := range slices.Concat(mishaps, lostRecords) {
		t.Run(one.name, func(t *testing.T) {
			t.Parallel()
			tryMishaps(t, rand.New(rand.NewPCG(*seed, uint64(i))), one)
		})
	}
}

func TestTheRuleHoldsAfterRandomMishaps(t *testing.T) {
	for i := range *trials {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(*seed, uint64(i)))
			var mix []mishap
			if random.IntN(3) == 0 {
				mix = append(mix, mishap{"no relay runs", func(t *trial) { t.kill(t.relay) }})
			}
			for range 2 + random.IntN(3) {
				mix = append(mix, mishaps[random.IntN(len(mishaps))])
			}
			if random.IntN(3) == 0 {
				mix = append(mix, lostRecords[random.IntN(len(lostRecords))])
			}
			tryMishaps(t, random, mix...)
		})
	}
}

func TestOneRepairMendsAFrozenRelayAndItsDamagedStore(t *testing.T) {
	h := newHome(t)
	h.freeze(h.startRelay())
	testkit.Must(t, os.Truncate(h.folder.Messages(), 2*int64(os.Getpagesize())))
	h.wantFaults("relay-frozen", "store-damaged")
	h.must("relay init --yes")
	h.wantFaults()
}

func tryMishaps(test *testing.T, random *rand.Rand, mix ...mishap) {
	h := newHome(test)
	t := &trial{session: h.startSession(), random: random, relay: h.startRelay(), savedSettings: testkit.Read(h, h.settings)}
	t.converse("before")
	t.backup = []byte(testkit.Read(t, t.store()))
	for _, one := range mix {
		t.Log(one.name)
		one.happen(t)
	}

	// One cause may hide the next, and each has a hint of its own.
	for hints := 0; ; hints++ {
		faults := t.faults()
		if len(faults) == 0 {
			break
		}
		if hints == 2*len(mix)+1 {
			t.Fatalf("the hints do not work: %+v", faults)
		}
		t.follow(firstToFollow(faults))
	}
	t.converse("after")
	t.must("relay uninstall --yes")
	if !t.relay.Stopped() { // one that is frozen and has lost all its files cannot be found, and is in nobody's way
		t.eventually("the first relay to be gone", func() bool { return !t.relay.Alive() })
	}
}

// firstToFollow leaves the repair for last, as it cannot get past what only the person may change.
func firstToFollow(faults []problem.Finding) problem.Finding {
	for _, fault := range faults {
		if !fault.Repairable {
			return fault
		}
	}
	return faults[0]
}

var commandInHint = regexp.MustCompile("`((?:relay init|sudo|mv|chmod|kill) [^`]*)`")

// follow does what a hint says: it runs its command, or else does what its words ask.
func (t *trial) follow(fault problem.Finding) {
	t.Logf("%s: %s: %s → %s", fault.Code, fault.Path, fault.Cause, fault.Hint)
	if fault.Cause == "" || fault.Hint == "" {
		t.Fatal("a fault needs a cause and a hint")
	}
	command := commandInHint.FindStringSubmatch(fault.Hint)
	switch words := strings.ToLower(fault.Hint); {
	case fault.Path == t.settings && !fault.Repairable:
		t.write(t.settings, t.savedSettings) // the person undoes their edit
	case strings.Contains(words, "`relay uninstall` without --yes"):
		t.persist("relay uninstall --yes --adopt") // as if every entry were ticked
	case command != nil && strings.HasPrefix(command[1], "sudo "):
		t.exits(0, t.asTester(strings.TrimPrefix(command[1], "sudo ")))
	case command != nil && command[1] == "relay init --yes" && !exists(t.folder.Settings()):
		t.persist(command[1])
	case command != nil:
		t.must(strings.Replace(command[1], "--socket PATH", "--socket "+filepath.Join(t.dir, "other.sock"), 1))
	case strings.Contains(words, "move it away"):
		testkit.Must(t, os.Rename(fault.Path, filepath.Join(testkit.ShortTempDir(t), "away")))
	case strings.Contains(words, "make it writable"):
		t.must("chmod u+w " + fault.Path)
	case strings.Contains(words, "lsof"): // where the system does not name the store's holder
		t.kill(t.relay)
	case strings.Contains(words, "restart"):
		t.end()
		t.session = t.startSession()
	default:
		t.Fatal("this hint cannot be followed")
	}
}

// persist runs a command, and follows the hint in its refusal if there is one. Without its
// records, status cannot examine a home, so a second fault is named by the command that meets it.
func (t *trial) persist(command string) {
	output, err := t.command(command + " --json").Output()
	if err == nil {
		return
	}
	var result struct {
		Error   *failure
		Reports []struct{ Error *failure }
	}
	testkit.Must(t, json.Unmarshal(output, &result))
	refusal := result.Error
	for _, report := range result.Reports {
		refusal = cmp.Or(refusal, report.Error)
	}
	t.follow(problem.Finding{Code: "error", Path: refusal.Path, Cause: refusal.Message, Hint: refusal.Hint})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
