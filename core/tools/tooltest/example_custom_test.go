package tooltest_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
	"agentrelay.invalid/relay/tui"
)

// quill is a made-up tool, connected by one line at the end of its TOML file. It is careless:
// it writes the whole file from the original that it saved.
type quill struct{ format edit.Format }

var madeUp = &quill{format: toml{}}

func init() { tools.All = append(tools.All, madeUp) }

type quillState struct {
	Original string `json:"original,omitempty"`
}

func (*quillState) Folders() []string             { return nil }
func (*quillState) MovePaths(func(string) string) {}

func (*quill) Info() tool.Info {
	return tool.Info{
		ID: "quill", Title: "Quill", Program: "quill", Joins: "A Quill session joins at once.",
		Output: tool.Output{Bytes: 8000, Lines: 100}, NewState: func() tool.State { return new(quillState) },
	}
}

func quillConfig(env tool.Env) string { return filepath.Join(env.Host.Home(), ".quill/config.toml") }

func (*quill) Detect(env tool.Env, request tool.Request) tool.Found {
	if env.View.Kind(quillConfig(env)) != disk.File {
		return tool.Found{}
	}
	return tool.Found{Targets: []tool.Target{{Tool: "quill", Title: "Quill", Path: quillConfig(env), Ticked: env.StartsTicked("quill", request)}}}
}

func (q *quill) Plan(env tool.Env, want tool.Want) tool.Result {
	d := tool.NewResultBuilder[quillState](env, want)
	rule := fmt.Sprintf("trust = %q", want.Choices.Probe)
	now, _ := env.View.Load(quillConfig(env), 1<<20)
	original, saved := env.Original(d.Stored.Original)
	d.RemoveTempFiles(quillConfig(env))
	switch {
	case want.Connected:
		if !saved {
			original = now.Data
			d.Intent.Original = d.SaveOriginal(original)
			d.Final = d.Intent
		}
		d.Put(quillConfig(env), now, now.With(fmt.Appendf(nil, "%s%s\n", original, rule)), q.format, "trusts the probe")
		d.Reports = []tool.Report{{Tool: "quill", Title: "Quill", Path: quillConfig(env), Outcome: tool.Connected}}
	case saved:
		d.Put(quillConfig(env), now, now.With(original), q.format, "restored")
		d.Reports = []tool.Report{{Tool: "quill", Title: "Quill", Path: quillConfig(env), Outcome: tool.Restored}}
		d.Final = quillState{}
	}
	return d.Result(tool.Grant{Runs: "Quill runs the probe.", Asks: "Quill asks for the rest.", Rules: []grant.Rule{{Text: rule, Purpose: "Trust the probe."}}})
}

func (*quill) Lookalikes(tool.Env, tool.Found) []tool.Lookalike { return nil }

// Verifier plays Quill's part too: it asks before the control, and runs the one case if its file names the probe.
func (*quill) Verifier(env tool.Env) verify.Verifier {
	return verify.Verifier{
		Folders: []string{filepath.Dir(quillConfig(env))}, Installed: env.Recorded.Speller(), StandInProbe: true, Model: model.StartChat, Withheld: verify.Asks,
		Cases:    func(grant.Speller) []verify.Case { return []verify.Case{{Name: "run the probe", MustRun: true}} },
		Refusals: verify.Refusals{Wordings: []verify.Wording{{Means: verify.Asks}}},
		Prepare:  func(*verify.Trial) error { return nil },
		RunTool: func(ctx context.Context, trial *verify.Trial) error {
			var output []byte
			if config, _ := os.ReadFile(quillConfig(env)); bytes.Contains(config, []byte(env.Recorded.Probe)) {
				output, _ = exec.CommandContext(ctx, trial.Moved.Probe).Output()
			}
			const asked = `{"role": "tool", "content": "It would ask."}`
			for _, results := range []string{asked, fmt.Sprintf(`%s, {"role": "tool", "content": %q}`, asked, output)} {
				request := `{"tools": [{"function": {"name": "bash"}}], "messages": [` + results + `]}`
				response, err := http.Post(trial.ModelURL+"/v1/chat/completions", "application/json", strings.NewReader(request))
				if err != nil {
					return err
				}
				_ = response.Body.Close()
			}
			return nil
		},
	}
}

// toml masks the value of "key".
type toml struct{}

func (toml) Personal() bool { return true }
func (toml) Show(before, after []byte) (string, string, error) {
	key := regexp.MustCompile(`(?m)^key = .*$`)
	return key.ReplaceAllString(string(before), "key = (hidden)"), key.ReplaceAllString(string(after), "key = (hidden)"), nil
}

func prepareQuill(h *tooltest.Home) { h.Write(".quill/config.toml", "key = \"s3cret\"\n") }

// The contract reports through testing.T, so it is run in a second process.
func TestACarelessToolFailsTheContract(t *testing.T) {
	const inChild = "RELAY_TEST_CARELESS_TOOL"
	if os.Getenv(inChild) != "" {
		tooltest.Contract(t, tooltest.Subject{ID: "quill", Prepare: prepareQuill})
		return
	}
	checks := []string{"it_keeps_later_edits", "it_keeps_links", "it_leaves_what_is_read-only", "it_asks_about_lookalikes"}
	child := exec.Command(os.Args[0], "-test.run", t.Name()+"/"+"("+strings.Join(checks, "|")+")")
	child.Env = []string{inChild + "=1", "PATH=" + os.Getenv("PATH")}
	output, _ := child.CombinedOutput()
	for _, check := range checks {
		if !strings.Contains(string(output), "--- FAIL: "+t.Name()+"/"+check) {
			t.Errorf("%s did not fail:\n%s", check, output)
		}
	}
}

func TestAMadeUpToolHasItsOwnGrantInTheWizardAndItsOwnProof(t *testing.T) {
	h := tooltest.NewHome(t)
	prepareQuill(h)
	testkit.Write(t, h.Host.Executable, testkit.Read(t, h.Host.Executable)+"exit 1\n") // or the ping would wait for a relay
	var screen strings.Builder
	terminal := tui.Terminal{Host: h.Host, In: strings.NewReader("\ny\n"), Out: &screen, Plain: true}
	_, err := terminal.Guide(t.Context(), core.Job{Operation: record.Setup})
	testkit.Must(t, err)
	for text, want := range map[string]bool{
		"Quill runs the probe.": true, "Quill asks for the rest.": true, `+trust = "`: true, "key = (hidden)": true,
		"s3cret": false, "Bash(": false,
	} {
		if strings.Contains(screen.String(), text) != want {
			t.Errorf("shows %q: want %t, in:\n%s", text, want, &screen)
		}
	}
	proof, err := core.Verify(t.Context(), h.Host, verify.Options{Programs: map[string]string{"quill": "/bin/sh"}})
	if err != nil || !proof.OK || proof.Logins[0].Tool != "quill" {
		t.Errorf("the proof is %+v, %v", proof, err)
	}
}

func TestAStepThatCannotBeShownRefusesThePlan(t *testing.T) {
	t.Cleanup(func() { madeUp.format = toml{} })
	for _, madeUp.format = range []edit.Format{nil, edit.Opaque, edit.JSONWith()} {
		h := tooltest.NewHome(t)
		prepareQuill(h)
		if _, err := (core.Job{Operation: record.Setup}).Plan(h.Host); err == nil || !strings.Contains(err.Error(), "cannot be previewed") {
			t.Errorf("with the format %T: got %v", madeUp.format, err)
		}
	}
}

func TestEveryListedToolIsHeldToTheContract(t *testing.T) {
	for _, id := range tools.IDs() {
		if !slices.Contains([]string{"quill", "wren", "lark"}, id) && !strings.Contains(testkit.Read(t, filepath.Join("..", id, "contract_test.go")), "tooltest.Contract(") {
			t.Errorf("%s does not run the contract", id)
		}
	}
}

// Quill reports every setup as a write, and gives no finding for it.
func TestDriftWithNoFindingFailsStatus(t *testing.T) {
	h := tooltest.NewHome(t)
	prepareQuill(h)
	h.Run(core.Job{Operation: record.Setup})
	survey, err := core.Detect(h.Host, tool.Request{})
	testkit.Must(t, err)
	status, err := survey.Status()
	testkit.Must(t, err)
	if report := status.Reports[0]; report.Outcome != tool.Drifted || len(report.Findings) > 0 || report.OK() || status.Healthy {
		t.Errorf("the status is %+v", status)
	}
}
